name: truncate-emoji
objective: >-
  truncate(text, most) cuts emoji and accented letters in half. Count what a reader sees as one character. Text of
  at most that many stays as it is. Longer text is cut so that, with a closing "…", it has exactly that many.
workspace: { source: source }
acceptance:
  - name: hidden tests
    run: node --test --test-reporter=tap hidden.test.mjs
    report: tap
    hidden: { hidden.test.mjs: hidden.test.mjs }
budget: { attempts: 2, turns: 40, minutes: 10, usd: 0.50 }
