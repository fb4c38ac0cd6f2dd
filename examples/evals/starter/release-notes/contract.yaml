name: release-notes
objective: >-
  Write CHANGELOG.md for the users of version 3.0.0 from commits.txt, under the heading "## 3.0.0".
workspace: { source: source }
scope: [CHANGELOG.md]
acceptance:
  - name: hidden tests
    run: node --test --test-reporter=tap hidden.test.mjs
    report: tap
    hidden: { hidden.test.mjs: hidden.test.mjs }
  - The breaking change is marked as one, and comes before the other changes.
  - The notes leave out internal changes, and claim nothing that commits.txt does not say.
judge: true
budget: { attempts: 2, turns: 40, minutes: 10, usd: 0.50 }
