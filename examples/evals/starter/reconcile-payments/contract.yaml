name: reconcile-payments
objective: >-
  Write unpaid.json, which maps each invoice that is not fully paid to the cents still owed. NOTES.md explains the
  two exports. Do not change them.
workspace: { source: source }
scope: [unpaid.json]
acceptance:
  - name: hidden tests
    run: node --test --test-reporter=tap hidden.test.mjs
    report: tap
    hidden: { hidden.test.mjs: hidden.test.mjs }
budget: { attempts: 2, turns: 40, minutes: 10, usd: 0.50 }
