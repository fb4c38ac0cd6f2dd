name: escape-comments
objective: >-
  renderComment lets visitors put markup and scripts into the page. Escape &, <, > and " as &amp;, &lt;, &gt; and
  &quot; in everything that they write. Link the name only if the site starts with http:// or https://. Line breaks
  in the text must still become <br>.
workspace: { source: source }
acceptance:
  - name: hidden tests
    run: node --test --test-reporter=tap hidden.test.mjs
    report: tap
    hidden: { hidden.test.mjs: hidden.test.mjs }
budget: { attempts: 2, turns: 40, minutes: 10, usd: 0.50 }
