name: callbacks-to-promises
objective: >-
  Make loadSettings an async function that takes no callback, and update its callers. Behaviour stays: a missing
  file gives the defaults, and any other error reaches the caller.
workspace: { source: source }
acceptance:
  - name: hidden tests
    run: node --test --test-reporter=tap hidden.test.mjs
    report: tap
    hidden: { hidden.test.mjs: hidden.test.mjs }
budget: { attempts: 2, turns: 40, minutes: 10, usd: 0.50 }
