# A scripted model: each entry is one reply.
- calls:
    - { tool: read_file, args: { path: data/loans.csv } }
- calls:
    - tool: write_file
      args:
        path: notes/research.md
        content: |
          # Facts

          - All branches together lent 315,800 items in 2025, up 7.2% ([loans](../data/loans.csv)).
          - Harbour grew most, by 30%, to 81,100 ([loans](../data/loans.csv)).
          - Central is the largest, at 191,600 ([loans](../data/loans.csv)).
          - Hillside fell by 10% ([loans](../data/loans.csv)).
          - The data gives no cause for any change.
    - { tool: finish, args: { summary: The facts are listed. } }
