name: stream-lines
objective: >-
  lines(chunks) reads a stream of UTF-8 bytes, and garbles it wherever a chunk ends inside a line or a character.
  Fix it. Lines end in LF or CRLF, empty lines count, and a last line needs no line break. Yield each line as soon
  as it is whole.
workspace: { source: source }
acceptance:
  - name: hidden tests
    run: node --test --test-reporter=tap hidden.test.mjs
    report: tap
    hidden: { hidden.test.mjs: hidden.test.mjs }
budget: { attempts: 2, turns: 40, minutes: 10, usd: 0.50 }
