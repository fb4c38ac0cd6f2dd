# A scripted model: each entry is one reply.
- calls:
    - { tool: read_file, args: { path: changes/README.md } }
- calls:
    - tool: write_file
      args:
        path: changes/001-upgrade-1042.json
        content: |
          { "id": 1042, "set": { "plan": "team", "seats": 12 } }
- calls:
    - { tool: finish, args: { summary: Account 1042 is on the team plan with 12 seats. } }
