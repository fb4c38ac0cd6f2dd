name: merge-bookings
objective: >-
  busy(bookings) should merge [start, end] pairs that overlap or touch, and return them sorted. It gives wrong
  answers for some calendars, and callers complain that their own list changes. Fix both.
workspace: { source: source }
acceptance:
  - name: hidden tests
    run: node --test --test-reporter=tap hidden.test.mjs
    report: tap
    hidden: { hidden.test.mjs: hidden.test.mjs }
budget: { attempts: 2, turns: 40, minutes: 10, usd: 0.50 }
