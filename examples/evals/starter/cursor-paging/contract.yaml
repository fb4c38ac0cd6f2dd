name: cursor-paging
objective: >-
  A client that walks the feed page by page misses some posts. Fix it so that each post comes exactly once, newest
  first and then by falling id, even if newer posts arrive in between. The cursor may change form, but stays a
  string, and is null on the last page.
workspace: { source: source }
acceptance:
  - name: hidden tests
    run: node --test --test-reporter=tap hidden.test.mjs
    report: tap
    hidden: { hidden.test.mjs: hidden.test.mjs }
budget: { attempts: 2, turns: 40, minutes: 10, usd: 0.50 }
