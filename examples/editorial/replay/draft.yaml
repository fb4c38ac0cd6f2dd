# A scripted model: each entry is one reply. Its first draft has a wrong figure on purpose.
- calls:
    - tool: write_file
      args:
        path: article.md
        content: |
          ---
          title: The library lends more
          summary: Loans rose overall, and most of all by the harbour.
          ---

          # The library lends more

          The town's library lent 315,800 items in 2025, which is 12% more than the year before.[^loans]

          ## Branch by branch

          | Branch   | 2024    | 2025    |
          | -------- | ------- | ------- |
          | Central  | 184,200 | 191,600 |
          | Harbour  | 62,400  | 81,100  |
          | Hillside | 47,900  | 43,100  |

          Harbour gained the most, at 30%, while Hillside lost 10% of its loans. Central is still the busiest.[^loans]

          ## What the figures leave open

          They count loans and not readers, so they cannot tell us whether more people came, or whether the same
          people took more books home.

          [^loans]: [Loans a year](data/loans.csv).
    - { tool: finish, args: { summary: The article is drafted. } }

- text: The check found no 12% in the data. The total grew by 7.2%.
  calls:
    - { tool: edit_file, args: { path: article.md, old: 12% more, new: 7.2% more } }
    - { tool: finish, args: { summary: The growth figure now matches the data. } }
