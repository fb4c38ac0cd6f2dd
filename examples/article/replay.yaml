# A scripted model: each entry is one reply. Its first draft has a wrong figure on purpose.
- calls:
    - { tool: read_file, args: { path: data/crossings.csv } }
- calls:
    - tool: write_file
      args:
        path: article.md
        content: |
          ---
          title: More bicycles cross the river
          summary: Cycling grew overall, but not on every bridge.
          ---

          # More bicycles cross the river

          Cyclists crossed the town's bridges 1.37 million times in 2025, which is 12% more than the year
          before.[^counts] The growth was far from even, as [the table](#bridge-by-bridge) makes plain.

          ## Bridge by bridge

          | Bridge         | 2024    | 2025    |
          | -------------- | ------- | ------- |
          | Mill Bridge    | 412,300 | 498,900 |
          | Station Bridge | 655,100 | 681,300 |
          | Old Bridge     | 208,400 | 189,600 |

          Mill Bridge gained the most, at 21%, while Old Bridge lost 9% of its riders.[^counts] Station Bridge is
          still the busiest. The counters do not tell us whether people changed their route or took up cycling.

          [^counts]: [Bicycle crossings a year](data/crossings.csv).
    - { tool: finish, args: { summary: The article is drafted. } }

- text: The check found no 12% in the data. The total grew by 7.4%.
  calls:
    - { tool: edit_file, args: { path: article.md, old: 12% more, new: 7.4% more } }
    - { tool: finish, args: { summary: The growth figure now matches the data. } }
