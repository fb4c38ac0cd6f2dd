# A scripted model: each entry is one reply.
- calls:
    - { tool: read_file, args: { path: /belay/stages/research/notes/research.md } }
- calls:
    - tool: write_file
      args:
        path: notes/outline.md
        content: |
          # The library lends more

          Open with the total, and its growth.

          ## Branch by branch

          A table, then the winner and the loser.

          ## What the figures leave open

          They count loans, and give no cause.
    - { tool: finish, args: { summary: 'The outline is written. {"title": "The library lends more"}' } }
