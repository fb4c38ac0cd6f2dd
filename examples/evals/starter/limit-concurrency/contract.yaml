name: limit-concurrency
objective: >-
  mapLimit(items, limit, work) works in batches, so one slow item holds up the rest. Start the next item as soon as
  any ends, never run more than limit at once, and keep the results in the order of the items. After a failure,
  reject with that error and start nothing more.
workspace: { source: source }
acceptance:
  - name: hidden tests
    run: node --test --test-reporter=tap hidden.test.mjs
    report: tap
    hidden: { hidden.test.mjs: hidden.test.mjs }
budget: { attempts: 2, turns: 40, minutes: 10, usd: 0.50 }
