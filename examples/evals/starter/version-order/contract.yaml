name: version-order
objective: >-
  compare(a, b) sorts versions as text. Make it follow the precedence of Semantic Versioning 2.0, with pre-releases
  and build metadata, and return -1, 0 or 1.
workspace: { source: source }
acceptance:
  - name: hidden tests
    run: node --test --test-reporter=tap hidden.test.mjs
    report: tap
    hidden: { hidden.test.mjs: hidden.test.mjs }
budget: { attempts: 2, turns: 40, minutes: 10, usd: 0.50 }
