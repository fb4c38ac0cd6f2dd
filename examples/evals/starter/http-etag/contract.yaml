name: http-etag
objective: >-
  Give GET /note an ETag header that changes with the note. When If-None-Match lists the current tag, alone or among
  others, answer 304 with no body. A PUT whose If-Match is not the current tag gets 412 and changes nothing.
  Requests without these headers work as before.
workspace: { source: source }
acceptance:
  - name: hidden tests
    run: node --test --test-reporter=tap hidden.test.mjs
    report: tap
    hidden: { hidden.test.mjs: hidden.test.mjs }
budget: { attempts: 2, turns: 40, minutes: 10, usd: 0.50 }
