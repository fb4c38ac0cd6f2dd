# Start the service with "node billing.mjs", and give Belay BELAY_ALLOW_HOSTS=127.0.0.1:4500.
name: send-invoice
objective: Send customer 1042 an invoice for 480, and note it in sent.md.
built_in_tools: [write_file]
tools:
  - name: send_invoice
    description: Send one invoice.
    risk: external
    input:
      type: object
      properties: { customer: { type: integer }, amount: { type: number } }
      required: [customer, amount]
    http: { url: "http://127.0.0.1:4500/invoices" }
    idempotent: true
    preconditions:
      - { require: args.amount > 0, reason: An invoice is for more than 0. }
    dry_run: { url: "http://127.0.0.1:4500/invoices?preview" }
    confirm: { url: "http://127.0.0.1:4500/invoices/${result.id}", until: body.status == 'sent' }
acceptance:
  - file: sent.md
agent:
  model: replay/replay.yaml
