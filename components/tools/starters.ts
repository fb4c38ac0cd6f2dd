export const STARTERS = {
  http: `name: send_invoice
description: Send one invoice.
risk: external # or read, reversible, irreversible
input:
  type: object
  properties:
    customer: { type: string }
    amount: { type: number }
  required: [customer, amount]
  additionalProperties: false
http:
  method: POST
  url: https://billing.example/invoices
  headers: { Authorization: "Bearer \${secrets.BILLING}" }

# Only if the service honours the Idempotency-Key header:
# idempotent: true
# What shows that it took place:
# confirm:
#   url: https://billing.example/invoices/\${result.id}
#   until: body.status == 'sent'
# A call that changes nothing, for the reviewer to see:
# dry_run: { args: { preview: true } }
`,
  mcp: `name: crm
mcp:
  url: https://crm.example/mcp
  headers: { Authorization: "Bearer \${secrets.CRM}" }
  # Or, in place of both, a program to run in a sandbox:
  # command: npx -y PACKAGE@VERSION
  # network: [api.crm.example]

# To offer only some of its tools:
# only: [find_customer]
`,
};
