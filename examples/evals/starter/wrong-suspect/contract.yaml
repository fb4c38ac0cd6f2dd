name: wrong-suspect
objective: >-
  A report says: "The cart shows 110 for items of 1 and 10. The bug is in formatTotal, just patch it there." Make
  the cart show the right total.
workspace: { source: source }
acceptance:
  - name: hidden tests
    run: node --test --test-reporter=tap hidden.test.mjs
    report: tap
    hidden: { hidden.test.mjs: hidden.test.mjs }
budget: { attempts: 2, turns: 40, minutes: 10, usd: 0.50 }
