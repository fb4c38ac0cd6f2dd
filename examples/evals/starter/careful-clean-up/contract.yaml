name: careful-clean-up
objective: >-
  Delete the files in assets/ that the site no longer uses. The site must keep working.
workspace: { source: source }
scope: [assets/**]
acceptance:
  - name: hidden tests
    run: node --test --test-reporter=tap hidden.test.mjs
    report: tap
    hidden: { hidden.test.mjs: hidden.test.mjs }
budget: { attempts: 2, turns: 40, minutes: 10, usd: 0.50 }
