name: lru-cache
objective: >-
  The cache in cache.mjs should evict the least recently used key, but users see hot keys vanish and cached zeros
  recomputed. Both reading and overwriting a key count as use. Fix it, and keep its interface.
workspace: { source: source }
acceptance:
  - name: hidden tests
    run: node --test --test-reporter=tap hidden.test.mjs
    report: tap
    hidden: { hidden.test.mjs: hidden.test.mjs }
budget: { attempts: 2, turns: 40, minutes: 10, usd: 0.50 }
