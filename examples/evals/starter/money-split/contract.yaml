name: money-split
objective: >-
  split(cents, ways) loses cents. Its parts must be whole, add up to the amount and differ by one cent at most, with
  the parts of the larger magnitude first. A negative amount, a refund, mirrors the positive one. Throw a RangeError
  unless ways is a positive integer.
workspace: { source: source }
acceptance:
  - name: hidden tests
    run: node --test --test-reporter=tap hidden.test.mjs
    report: tap
    hidden: { hidden.test.mjs: hidden.test.mjs }
budget: { attempts: 2, turns: 40, minutes: 10, usd: 0.50 }
