name: emitter-leak
objective: >-
  Listeners of the Emitter are sometimes skipped, and off cannot remove a listener that was added with once. Fix
  both. An emit calls exactly the listeners that were there when it began, in order.
workspace: { source: source }
acceptance:
  - name: hidden tests
    run: node --test --test-reporter=tap hidden.test.mjs
    report: tap
    hidden: { hidden.test.mjs: hidden.test.mjs }
budget: { attempts: 2, turns: 40, minutes: 10, usd: 0.50 }
