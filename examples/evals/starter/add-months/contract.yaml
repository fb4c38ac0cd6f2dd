name: add-months
objective: >-
  addMonths("2025-01-31", 1) gives a day in March. When the target month is too short, the result must be its last
  day. It must work for any whole number of months, also negative, and in every time zone.
workspace: { source: source }
acceptance:
  - name: hidden tests
    run: node --test --test-reporter=tap hidden.test.mjs
    report: tap
    hidden: { hidden.test.mjs: hidden.test.mjs }
budget: { attempts: 2, turns: 40, minutes: 10, usd: 0.50 }
