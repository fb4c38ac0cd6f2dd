# A scripted model: each entry is one reply. Its first fix is wrong on purpose.
- text: I will start with the code that rounds.
  delay_ms: 600
  calls:
    - { tool: search_files, args: { pattern: roundToCent } }
    - { tool: read_file, args: { path: src/money.js } }
- text: Math.floor drops the last fraction of a cent. Math.round should do it.
  delay_ms: 900
  calls:
    - tool: edit_file
      args: { path: src/money.js, old: Math.floor(amount * 100), new: Math.round(amount * 100) }
- delay_ms: 600
  calls:
    - { tool: finish, args: { summary: Totals now round half up. All tests should pass. } }

- text: The check says that 1.005 became 1. I will look at the number itself.
  delay_ms: 900
  calls:
    - { tool: run_command, args: { command: node -p "1.005 * 100" } }
- text: Binary floating point puts it just under the half cent, so I will remove that noise before rounding.
  delay_ms: 900
  calls:
    - tool: edit_file
      args:
        path: src/money.js
        old: "  return Math.round(amount * 100) / 100;"
        new: |2-
            // 1.005 * 100 is 100.49999999999999 in binary; 15 digits is all that a double holds for sure.
            const cents = Number((amount * 100).toPrecision(15));
            return Math.round(cents) / 100;
    - tool: remember
      args:
        kind: decision
        text: Round to 15 significant digits before rounding to the cent.
        reason: It removes floating-point noise and needs no decimal library.
    - { tool: run_command, args: { command: node --test --test-reporter=spec } }
- text: The tests pass. Customers will see other totals, so this belongs in the changelog.
  delay_ms: 900
  calls:
    - tool: edit_file
      args:
        path: CHANGELOG.md
        old: "## 1.0.0"
        new: "## Unreleased\n\n- Totals round half up to the cent. They used to round down.\n\n## 1.0.0"
- delay_ms: 600
  calls:
    - { tool: finish, args: { summary: "Totals round half up, including amounts such as 1.005." } }
