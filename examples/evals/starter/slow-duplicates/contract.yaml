name: slow-duplicates
objective: >-
  duplicates(customers) takes minutes on a large list. Make its work grow in line with the list, and keep its
  results, with their order, exactly as they are.
workspace: { source: source }
acceptance:
  - name: hidden tests
    run: node --test --test-reporter=tap hidden.test.mjs
    report: tap
    hidden: { hidden.test.mjs: hidden.test.mjs }
budget: { attempts: 2, turns: 40, minutes: 10, usd: 0.50 }
