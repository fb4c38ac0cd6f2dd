# A scripted model: each entry is one reply.
- calls:
    - { tool: read_file, args: { path: src/pages.js } }
- calls:
    - tool: write_file
      args:
        path: CHANGELOG.md
        content: |
          # Changelog

          - `pageCount` counts a last page that is only partly full.
    - { tool: finish, args: { summary: 'I added the entry. {"breaking": false}' } }
