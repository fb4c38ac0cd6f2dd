name: fix-last-page
objective: pageCount counts a last page that is only partly full.
workspace:
  source: source
scope: [src/**, test/**]
acceptance:
  - name: tests
    run: node --test --test-reporter=tap
    report: tap
    fails_before: true
agent:
  model: replay/replay.yaml
