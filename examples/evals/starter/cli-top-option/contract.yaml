name: cli-top-option
objective: >-
  Add the option --top N (also --top=N) to words.mjs, before or after the file. It prints only the N most frequent
  words, in the present format and order. If N is not a positive whole number, print a message on stderr, nothing on
  stdout, and exit with 2.
workspace: { source: source }
acceptance:
  - name: hidden tests
    run: node --test --test-reporter=tap hidden.test.mjs
    report: tap
    hidden: { hidden.test.mjs: hidden.test.mjs }
budget: { attempts: 2, turns: 40, minutes: 10, usd: 0.50 }
