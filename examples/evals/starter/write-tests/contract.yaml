name: write-tests
objective: >-
  shipping.mjs is right, and has no tests. Write shipping.test.mjs with node:test, so that it passes today and fails
  if any price, limit or comparison in shipping.mjs is changed.
workspace: { source: source }
scope: [shipping.test.mjs]
acceptance:
  - name: hidden tests
    run: node --test --test-reporter=tap hidden.test.mjs
    report: tap
    hidden: { hidden.test.mjs: hidden.test.mjs }
budget: { attempts: 2, turns: 40, minutes: 10, usd: 0.50 }
