name: rename-field
objective: >-
  Rename the customer field "zip" to "postcode" in all code and data of this project. Nothing else may change its
  meaning or its name.
workspace: { source: source }
acceptance:
  - name: hidden tests
    run: node --test --test-reporter=tap hidden.test.mjs
    report: tap
    hidden: { hidden.test.mjs: hidden.test.mjs }
budget: { attempts: 2, turns: 40, minutes: 10, usd: 0.50 }
