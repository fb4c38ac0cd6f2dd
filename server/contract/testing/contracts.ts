import type { Contract } from "../contract";
import { formatProblem, parseContract } from "../parse";

export function contractOf(text: string): Contract {
  const parsed = parseContract(text);
  if (!parsed.ok) throw new Error(parsed.problems.map((problem) => formatProblem("c.yaml", problem)).join("\n"));
  return parsed.contract;
}

/** Each problem as `line:column message`. */
export function problemsOf(text: string): string[] {
  const parsed = parseContract(text);
  return parsed.ok ? [] : parsed.problems.map(({ line, column, message }) => `${line}:${column} ${message}`);
}

export const FULL_CONTRACT = `name: fix-rounding
objective: Invoice totals round half up to the cent.
workspace:
  source: .
  ref: main
  setup: npm ci
  network: [api.example.com, "*.example.org", "localhost:8080"]
  env:
    TZ: UTC
scope:
  - src/**
  - path: docs/user guide
  - Leave the old exporter alone.
constraints:
  - Keep the public API as it is.
  - protect: [test/billing/**, package.json]
acceptance:
  - The error message is clear to a customer.
  - name: types
    run: npx tsc --noEmit
    stage: types
  - name: tests
    run: node --test --test-reporter=tap
    report: tap
    timeout: 120s
approval_required:
  - Any change to the database schema.
  - command: git push
  - path: src/migrations/**
  - tool: remember
budget:
  attempts: 2
  turns: 50
  minutes: 30
  usd: 2.5
agent:
  model: replay/turns.json
`;
