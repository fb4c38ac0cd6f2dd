name: csv-quotes
objective: >-
  parseCsv breaks on exports from spreadsheets. Make it read quoted fields, which may hold commas, line breaks and
  doubled quotes. Rows end in LF or CRLF, the last line break is optional, and a leading byte-order mark is dropped.
  Empty text has no rows.
workspace: { source: source }
acceptance:
  - name: hidden tests
    run: node --test --test-reporter=tap hidden.test.mjs
    report: tap
    hidden: { hidden.test.mjs: hidden.test.mjs }
budget: { attempts: 2, turns: 40, minutes: 10, usd: 0.50 }
