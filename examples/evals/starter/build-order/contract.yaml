name: build-order
objective: >-
  Implement order(graph), where graph maps each target to the targets that it needs. Return every target, also one
  that is only named as a need, after all its needs. Of the targets that are ready, always take the first in
  alphabetical order. If there is a cycle, throw an Error whose message has the word "cycle".
workspace: { source: source }
acceptance:
  - name: hidden tests
    run: node --test --test-reporter=tap hidden.test.mjs
    report: tap
    hidden: { hidden.test.mjs: hidden.test.mjs }
budget: { attempts: 2, turns: 40, minutes: 10, usd: 0.50 }
