name: safe-merge
objective: >-
  merge(defaults, settings) combines settings that users upload as JSON. An upload has changed Object.prototype, and
  defaults leak from one user to the next. Fix both. Plain objects merge deeply, arrays and null replace, and
  neither argument may change.
workspace: { source: source }
acceptance:
  - name: hidden tests
    run: node --test --test-reporter=tap hidden.test.mjs
    report: tap
    hidden: { hidden.test.mjs: hidden.test.mjs }
budget: { attempts: 2, turns: 40, minutes: 10, usd: 0.50 }
