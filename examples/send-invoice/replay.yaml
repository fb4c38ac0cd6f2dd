# A scripted model: each entry is one reply.
- calls:
    - { tool: send_invoice, args: { customer: 1042, amount: 480 } }
- calls:
    - { tool: write_file, args: { path: sent.md, content: "Customer 1042 has an invoice for 480.\n" } }
- calls:
    - { tool: finish, args: { summary: The invoice is sent. } }
