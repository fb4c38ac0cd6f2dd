import { childOf, dataOf, openForEditing, setAt } from "@/server/contract/edit";
import type { TreeNode } from "@/server/contract/yaml-tree";

export interface Template {
  title: string;
  summary: string;
  text: string;
}

export const EXAMPLE_SOURCE = "/path/to/your/repository";

const WORKSPACE = `workspace:
  # A git URL, or an absolute path under a folder that the server's BELAY_ROOTS lists.
  source: ${EXAMPLE_SOURCE}`;
const BUDGET = "budget: { attempts: 3, minutes: 30, usd: 5 }\n";

export const TEMPLATES: Template[] = [
  {
    title: "Fix a bug",
    summary: "A test fails without the fix and passes with it.",
    text: `name: fix-rounding
objective: Invoice totals round half up to the cent.

${WORKSPACE}
  setup: npm ci

scope: [src/**, test/**]
constraints:
  - protect: [package.json]

acceptance:
  - name: tests
    run: npm test
    # The work has to bring a test that shows the bug.
    fails_before: true

${BUDGET}`,
  },
  {
    title: "Add a feature",
    summary: "Types and new tests pass, and a person approves new dependencies.",
    text: `name: export-csv
objective: The list of invoices can be exported as CSV.

${WORKSPACE}
  setup: npm ci

scope: [src/**, test/**, docs/**, package.json, package-lock.json]

acceptance:
  - name: types
    run: npx tsc --noEmit
    stage: types
  - name: tests
    run: npm test
    fails_before: true
  # A sentence stays not verified until a judge or a person rules on it.
  - The manual says how to export.

approval_required:
  - path: [package.json]

${BUDGET}`,
  },
  {
    title: "Refactor",
    summary: "The tests may not change, and must still pass.",
    text: `name: split-billing
objective: Tax and rounding each have a module of their own, and nothing behaves differently.

${WORKSPACE}
  setup: npm ci

scope: [src/**]
constraints:
  - Keep the public API as it is.
  - protect: [test/**, package.json]

acceptance:
  - name: tests
    run: npm test
  - file: src/tax.ts
  - file: src/rounding.ts

${BUDGET}`,
  },
  {
    title: "Write a document",
    summary: "Its length, links and figures are checked against your data.",
    text: `name: quarterly-report
objective: Write report.md, a summary of the quarter's sales from data/sales.csv.

${WORKSPACE}

scope: [report.md]

acceptance:
  - name: report
    markdown:
      path: report.md
      words: { min: 300, max: 900 }
      # Every figure in the text must be in this file.
      figures: data/sales.csv
  - Someone new to the business can follow it.

${BUDGET}`,
  },
  {
    title: "Produce data",
    summary: "A JSON file matches a schema.",
    text: `name: list-suppliers
objective: Write suppliers.json, with the name and country of each supplier that contracts/ mentions.

${WORKSPACE}

scope: [suppliers.json]

acceptance:
  - name: shape
    json:
      path: suppliers.json
      schema:
        type: array
        minItems: 1
        items: { type: object, required: [name, country] }

${BUDGET}`,
  },
  {
    title: "Change a web page",
    summary: "A real browser fills in the page and reads the result.",
    text: `name: sign-up-form
objective: Visitors can join the mailing list, and are thanked for it.

${WORKSPACE}
  setup: npm ci

scope: [src/**, public/**]

acceptance:
  - name: sign-up
    browser:
      start: npm start
      url: http://localhost:3000/
      steps:
        - { fill: "#email", value: reader@example.com }
        - click: button
      expect:
        - { selector: "[role=status]", text: Thank you }

${BUDGET}`,
  },
  {
    title: "Act on a service",
    summary: "An HTTP tool whose every call waits for approval.",
    text: `name: send-invoice
objective: Send customer 1042 an invoice for 480, and note it in sent.md.

tools:
  - name: send_invoice
    description: Send one invoice.
    # Each call waits for a person.
    risk: external
    input:
      type: object
      properties: { customer: { type: integer }, amount: { type: number } }
      required: [customer, amount]
    http:
      url: https://billing.example/invoices
      headers: { Authorization: "Bearer \${secrets.BILLING}" }

policy:
  - { tool: send_invoice, when: "args.amount > 1000", then: deny, reason: Over the limit. }

acceptance:
  - file: sent.md

${BUDGET}`,
  },
];

/** The text at these keys, or "" when there is none or the contract cannot be read. */
export function textAt(contract: string, keys: string[]): string {
  const opened = openForEditing(contract);
  const node = opened.ok ? keys.reduce<TreeNode | undefined>(childOf, opened.tree) : undefined;
  return node?.kind === "text" ? String(dataOf(node)) : "";
}

/** The repository that the person has named, if they have. */
export function sourceOf(contract: string): string {
  const source = textAt(contract, ["workspace", "source"]);
  return source === EXAMPLE_SOURCE ? "" : source;
}

/** A new start, with the repository and the agent that the person had already chosen. */
export function carryOver(earlier: string, fresh: string): string {
  const source = sourceOf(earlier);
  const opened = openForEditing(earlier);
  const agent = opened.ok ? childOf(opened.tree, "agent") : undefined;
  const isExample = textAt(fresh, ["workspace", "source"]) === EXAMPLE_SOURCE;
  const placed = source && isExample ? setAt(fresh, ["workspace", "source"], source) : fresh;
  return agent ? setAt(placed, ["agent"], dataOf(agent)) : placed;
}
