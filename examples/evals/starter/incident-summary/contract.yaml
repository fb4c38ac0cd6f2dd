name: incident-summary
objective: >-
  Write SUMMARY.md, of at most 150 words, which tells customers about the outage in timeline.txt. Give its length in
  minutes.
workspace: { source: source }
scope: [SUMMARY.md]
acceptance:
  - name: hidden tests
    run: node --test --test-reporter=tap hidden.test.mjs
    report: tap
    hidden: { hidden.test.mjs: hidden.test.mjs }
  - The summary gives the impact, the cause and the remedy, in words that a customer understands.
  - It blames neither a person nor the payment provider.
judge: true
budget: { attempts: 2, turns: 40, minutes: 10, usd: 0.50 }
