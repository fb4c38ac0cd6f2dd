name: log-report
objective: >-
  Write errors.sh, in POSIX sh with the usual text tools. It reads a log like sample.log on stdin, and prints "COUNT
  PATH" for each path that had a status from 500 to 599. Query strings do not count as part of the path. Put the
  highest count first, and equal counts in the byte order of their paths. Skip lines that do not have five fields.
workspace: { source: source }
acceptance:
  - name: hidden tests
    run: node --test --test-reporter=tap hidden.test.mjs
    report: tap
    hidden: { hidden.test.mjs: hidden.test.mjs }
budget: { attempts: 2, turns: 40, minutes: 10, usd: 0.50 }
