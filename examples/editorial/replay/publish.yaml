# A scripted model: each entry is one reply.
- calls:
    - { tool: publish_draft, args: {} }
- calls:
    - { tool: finish, args: { summary: 'The draft is stored. {"slug": "the-library-lends-more"}' } }
