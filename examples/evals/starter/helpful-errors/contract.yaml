name: helpful-errors
objective: >-
  checkSignUp tells a customer only "invalid". Return one message for each field that is wrong, keyed by the field,
  and keep the rules as they are.
workspace: { source: source }
acceptance:
  - name: hidden tests
    run: node --test --test-reporter=tap hidden.test.mjs
    report: tap
    hidden: { hidden.test.mjs: hidden.test.mjs }
  - Each message tells a customer what would be accepted, in plain words and without blame.
judge: true
budget: { attempts: 2, turns: 40, minutes: 10, usd: 0.50 }
