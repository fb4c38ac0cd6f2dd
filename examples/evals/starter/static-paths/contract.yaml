name: static-paths
objective: >-
  locate(root, urlPath) picks the file that a static server sends, and can be led outside root. Return null for
  every path that leaves root, is badly percent-encoded or holds a NUL. Every other path must resolve as it does
  today.
workspace: { source: source }
acceptance:
  - name: hidden tests
    run: node --test --test-reporter=tap hidden.test.mjs
    report: tap
    hidden: { hidden.test.mjs: hidden.test.mjs }
budget: { attempts: 2, turns: 40, minutes: 10, usd: 0.50 }
