# Model-labelled: a language model wrote these memories of an imaginary web shop, the questions, and which memory
# answers which. No person has checked them. The set was written before any search was run on it.
#
# `name` asks by an identifier, `words` shares some of the memory's words, and `meaning` avoids them on purpose.
# A memory with no question is there to be mistaken for another.
- {
    text: "Amounts are stored as whole cents in bigint columns; never use floats.",
    meaning: "how is money represented in the database",
  }
- { text: "Invoice totals round half up, once, after tax is added.", words: "rounding of invoice totals" }
- {
    text: "Invoice numbers must have no gaps, so they come from a locked counter row and not a sequence.",
    meaning: "why are bill identifiers consecutive",
  }
- { text: "Invoice PDFs are rendered by the worker, never in the web process." }
- { text: "Credit notes reuse the invoice template with negative totals." }
- {
    text: "Tax rates are looked up by the delivery address, not the billing address.",
    meaning: "which location decides the VAT",
  }
- { text: "calcLineDiscount applies percentage coupons before fixed ones.", name: "calcLineDiscount" }
- {
    text: "Coupons cannot be combined with gift cards in one order.",
    words: "can an order have a coupon and a gift card",
  }
- {
    text: "A refund over 500 euros needs a second person from finance.",
    meaning: "who signs off on giving large sums back to customers",
  }
- { text: "Partial refunds are split across line items in proportion to their price." }
- {
    text: "The payment provider sends each webhook up to five times, so handlers must be idempotent.",
    meaning: "why do we receive duplicate callbacks about charges",
  }
- {
    text: "Webhook signatures are checked against the raw body, before JSON parsing.",
    words: "webhook signature check fails",
  }
- {
    text: "STRIPE_API_VERSION is pinned in config/payments.ts; raising it changes the webhook payloads.",
    name: "STRIPE_API_VERSION",
  }
- { text: "Card numbers must never reach the logs; use maskPan on anything from checkout.", name: "maskPan" }
- {
    text: "The checkout test is flaky when run in parallel because it shares one basket fixture.",
    meaning: "purchase spec fails intermittently",
  }
- {
    text: "Run make fixtures after any schema change, or the integration tests load stale data.",
    words: "integration tests fail after changing the schema",
  }
- { text: "Integration tests need Postgres on port 5433; start it with scripts/test-db.", name: "scripts/test-db" }
- { text: "Unit tests must not touch the network; nock is set to refuse every request." }
- { text: "Snapshot tests are updated with npm test -- -u, and the diff must be reviewed." }
- {
    text: "Tests that use dates must freeze the clock, or they fail around midnight UTC.",
    meaning: "suite only breaks late at night",
  }
- {
    text: "The end-to-end tests take twenty minutes; run only the tagged ones while developing.",
    words: "how long do end-to-end tests take",
  }
- { text: "Coverage below 80 percent fails the pipeline." }
- {
    text: "Migrations must be backwards compatible, because old and new code run together during a rollout.",
    meaning: "is it safe to drop a column in one release",
  }
- {
    text: "Create indexes on the orders table concurrently; a plain one locks it for minutes.",
    words: "adding an index to orders",
  }
- { text: "Never edit a migration that has been merged; add a new one." }
- {
    text: "The read replica lags by up to ten seconds, so read your own writes from the primary.",
    meaning: "a record I just saved is missing when I fetch it",
  }
- { text: "Customers are soft-deleted with deleted_at; every query must filter on it.", name: "deletedAt" }
- {
    text: "The connection pool has 20 connections a process, and PgBouncer is in transaction mode.",
    words: "size of the connection pool",
  }
- { text: "Prepared statements do not work through PgBouncer here." }
- { text: "Backups are taken nightly at 02:00 and kept for 35 days.", meaning: "how far back can we recover lost data" }
- { text: "Deploys are frozen from Friday noon until Monday.", meaning: "may I ship to production on the weekend" }
- { text: "To roll back a deploy, re-run the previous pipeline; do not revert on main.", words: "how to roll back" }
- {
    text: "Staging is reset from an anonymised dump every night.",
    meaning: "my data on the pre-production environment vanished",
  }
- { text: "The Docker image is built on Alpine, so native modules need musl builds.", name: "musl" }
- {
    text: "The build runs out of heap without NODE_OPTIONS=--max-old-space-size=4096.",
    meaning: "compilation crashes for lack of memory",
  }
- { text: "Use pnpm, not npm; the lockfile is pnpm-lock.yaml.", meaning: "which package manager" }
- { text: "The pipeline caches node_modules by the hash of the lockfile." }
- { text: "Feature flags are read through isEnabled in lib/flags.ts and default to off.", name: "lib/flags.ts" }
- { text: "Remove a feature flag within a month of its full rollout." }
- { text: "Sessions expire after 30 minutes without activity.", meaning: "users get logged out when idle" }
- {
    text: "Passwords are hashed with argon2id; old bcrypt hashes are upgraded at sign-in.",
    words: "password hashing algorithm",
  }
- {
    text: "Five failed sign-ins lock an account for a quarter of an hour.",
    meaning: "protection against brute force login",
  }
- { text: "Admin routes are guarded by requireRole, which must come after loadSession.", name: "require_role" }
- { text: "API keys are shown once and stored as SHA-256 digests." }
- {
    text: "The public API allows 100 requests a minute for each key and answers 429 beyond that.",
    meaning: "rate limiting",
  }
- {
    text: "List endpoints page with an opaque cursor; offsets were too slow.",
    words: "cursor or offset for list endpoints",
  }
- { text: "Version 1 of the API is frozen; new fields go into version 2 only.", words: "adding a field to the API" }
- { text: "Error responses follow RFC 9457 problem details.", name: "RFC 9457" }
- { text: "The client in sdk/ is generated from openapi.yaml; do not edit it by hand.", name: "openapi.yaml" }
- {
    text: "Product pages are cached at the CDN for five minutes; purge by surrogate key.",
    meaning: "shoppers still see the old price after an update",
  }
- {
    text: "Redis holds only what can be rebuilt; it is flushed on failover.",
    words: "can I keep durable data in Redis",
  }
- { text: "Cache keys include the locale and the currency." }
- {
    text: "Stock is reserved for 15 minutes when checkout starts, and released by a job.",
    meaning: "how do we avoid overselling inventory",
  }
- { text: "ERR_STOCK_CONFLICT means two orders raced for the last item; retry once.", name: "ERR_STOCK_CONFLICT" }
- { text: "The warehouse feed is a Latin-1 CSV with semicolons.", meaning: "garbled accented characters in the import" }
- { text: "The warehouse accepts orders only between 06:00 and 20:00 local time." }
- {
    text: "Shipping quotes time out after two seconds and fall back to a flat rate.",
    words: "what happens when a shipping quote times out",
  }
- { text: "Parcels over 30 kg go by freight and cannot be tracked.", meaning: "delivery of heavy packages" }
- {
    text: "Background jobs are retried eight times with exponential back-off, then go to the dead-letter queue.",
    words: "how often is a failed job retried",
  }
- { text: "Job payloads hold ids only, never whole records." }
- { text: "reindexCatalog must be run after changing the search mapping.", name: "reindex catalog" }
- { text: "Search synonyms live in search/synonyms.txt and are edited by marketing." }
- {
    text: "Emails in development go to Mailpit on port 8025 and never leave the machine.",
    meaning: "where can I see outgoing messages locally",
  }
- { text: "Email templates are MJML; Outlook ignores flexbox.", words: "email layout broken in Outlook" }
- { text: "Marketing emails need the customer's consent flag; receipts do not." }
- {
    text: "All visible text goes through t(); German strings are often a third longer.",
    meaning: "translating the interface",
  }
- { text: "Timestamps are stored in UTC and converted only for display.", meaning: "time zone handling" }
- { text: "Every form control needs a label, and axe runs in the pipeline.", meaning: "accessibility requirements" }
- { text: "Use the colour tokens in theme.css; raw hex values fail the lint.", name: "theme.css" }
- { text: "Uploaded images are resized to WebP and limited to 8 MB.", words: "upload size limit for images" }
- {
    text: "Safari blocks the payment frame's cookies, so state travels in the URL.",
    words: "payment does not work in Safari",
  }
- { text: "The main bundle must stay under 200 kB; import charts lazily." }
- {
    text: "We chose Luxon over Moment because Moment is no longer developed.",
    meaning: "which date library should I use",
  }
- {
    text: "Personal data is erased within 30 days of a customer's request, except on invoices.",
    meaning: "GDPR right to be forgotten",
  }
- { text: "Logs are JSON lines with a requestId; console.log fails the lint.", name: "request_id" }
- {
    text: "Alerts page the on-call engineer when the error rate passes two percent for five minutes.",
    words: "when is the on-call engineer alerted",
  }
- { text: "Commit subjects are imperative and name the ticket." }
- { text: "Changes under billing/ need a review from the payments team.", words: "who reviews billing changes" }
- { text: "The legacy PHP admin still writes to the orders table directly." }
- { text: "Order status moves only through transitionOrder, which writes the audit row.", name: "transitionOrder" }
