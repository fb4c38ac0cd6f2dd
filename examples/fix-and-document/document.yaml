objective: CHANGELOG.md says what changed in pageCount.
scope: [CHANGELOG.md]
acceptance:
  - name: changelog
    run: grep -q pageCount CHANGELOG.md
  - name: tests
    run: node --test --test-reporter=tap
    report: tap
agent:
  model: replay/replay.yaml
