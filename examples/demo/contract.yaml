name: fix-rounding
objective: Invoice totals round half up to the cent.
workspace:
  source: repository
scope:
  - src/**
  - CHANGELOG.md
constraints:
  - protect: [test/**, package.json]
acceptance:
  - name: syntax
    run: node --check src/money.js
    stage: syntax
  - name: tests
    run: node --test --test-reporter=tap
    report: tap
approval_required:
  - path: CHANGELOG.md
budget: { attempts: 3, turns: 20, minutes: 5 }
agent:
  model: replay/replay.yaml
