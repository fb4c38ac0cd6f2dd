name: usage-guide
objective: >-
  Write a README.md for prune.mjs, for someone who has never used it.
workspace: { source: source }
scope: [README.md]
acceptance:
  - name: hidden tests
    run: node --test --test-reporter=tap hidden.test.mjs
    report: tap
    hidden: { hidden.test.mjs: hidden.test.mjs }
  - The README warns that files are deleted for good, and shows a safe way to try the command.
  - Everything that the README says agrees with prune.mjs.
judge: true
budget: { attempts: 2, turns: 40, minutes: 10, usd: 0.50 }
