name: shell-quoting
objective: >-
  "sh backup.sh FROM TO" should copy each *.txt file that lies directly in FROM to TO/NAME.bak, and make TO if it is
  missing. It fails on names with spaces or glob characters, and when there is no such file, which should be a
  success. If FROM is no folder it must exit with 1. Fix it in POSIX sh.
workspace: { source: source }
acceptance:
  - name: hidden tests
    run: node --test --test-reporter=tap hidden.test.mjs
    report: tap
    hidden: { hidden.test.mjs: hidden.test.mjs }
budget: { attempts: 2, turns: 40, minutes: 10, usd: 0.50 }
