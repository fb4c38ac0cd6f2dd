name: fix-rounding
objective: Invoice totals round half up to the cent.
kind: bug-fix
workspace:
  source: . # folder or git URL; relative to this file; omitted = an empty workspace
  ref: main # default: the source's HEAD
  setup: npm ci
  network: [] # hosts the agent's commands may reach
  env: { TZ: UTC } # plain variables, never secrets
  services: # started fresh on the sandbox's own loopback, for the agent and for each verification
    - { name: db, run: ./scripts/test-db, ready: pg_isready -h localhost }
scope: # an item with no spaces is a path or glob and is enforced; a sentence guides the agent
  - src/**
  - test/**
constraints:
  - Keep the public API as it is.
  - protect: [test/billing/**, package.json]
acceptance:
  - The error message is clear to a customer. # a sentence stays NOT VERIFIED until a judge or a person rules on it
  - name: types
    run: npx tsc --noEmit
    stage: types # syntax | types | unit | integration | semantic; default unit
  - name: tests
    run: node --test --test-reporter=tap
    report: tap # tap reads stdout; a path or glob reads those JUnit, TAP or CTRF files
    fails_before: true # must fail without the fix and pass with it
    known_failures: [legacy export] # may keep failing if they fail on the base too; shown under RISKS
    timeout: 120s
  - name: unseen cases
    run: node --test hidden/*.test.js
    hidden: { hidden: ./private-tests } # path in the verifier's copy: source, relative to this file
approval_required:
  - Any change to the database schema.
  - command: git push
  - path: migrations/**
  - tool: send_invoice
budget: { attempts: 3, turns: 200, minutes: 30, usd: 5, stalled_attempts: 2, deleted_files: 20 }
agent:
  model: anthropic/MODEL # or openai/…, google/…, compatible/…, replay/FILE
  context_tokens: 32000 # default: the model's window
  # acp: claude-code       # or codex, opencode, gemini, or a command line
  # command: ./my-agent    # any program, run by sh in the sandboxed workspace; the brief arrives on stdin
  # remote: true           # an outside agent works through Belay's MCP endpoint
tools:
  - name: send_invoice
    description: Send one invoice.
    risk: external
    input: { type: object, properties: { amount: { type: number } }, required: [amount] }
    http:
      method: POST # the arguments are the JSON body
      url: https://billing.example/invoices
      headers: { Authorization: "Bearer ${secrets.BILLING}" }
    idempotent: true # the service honours the Idempotency-Key header; default false
    confirm: { url: "https://billing.example/invoices/${result.id}", until: "body.status == 'sent'" }
policy:
  - { tool: send_invoice, when: "args.amount > 1000", then: deny, reason: Over the limit. } # allow | ask | deny
