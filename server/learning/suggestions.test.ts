import { expect, test } from "vitest";
import { contractOf } from "@/server/contract/testing/contracts";
import { parsePolicy } from "@/server/policy/parse-policy";
import { ruleOn } from "@/server/policy/rule";
import { suggestChanges } from "./suggestions";

const history = { effects: [], callCounts: {}, untrustedTools: [] };
const savedAs = (text) => ({ level: "project", version: 3, text, ...parsePolicy(text).policy });
const pay = (args, risk = "external", riskSetBy = "project") => ({
  tool: "pay",
  args,
  risk,
  outside: { riskSetBy },
});
const invoices = [10, 250.5, 40, 7, 99].map((amount) => ({ amount, to: ["a@example.com"], note: `No. ${amount}` }));

async function suggestionsFor(calls, { policy = "rules: []", contract = "", last = {} } = {}) {
  const run = {
    ...history,
    contract: contractOf(`objective: x\ntools: [pay]\n${contract}`),
    policy: [savedAs(policy)],
  };
  const past = calls.map((call, seq) => {
    const decision = ruleOn(run, call);
    const answer = { decision: "approve", by: { name: "reviewer" }, ...(seq === 4 && last) };
    const approval = { request: { kind: "call", risk: decision.risk }, answer };
    return { runId: "run_1", runName: "billing", seq, at: "2026-01-01T00:00:00Z", run, call, decision, approval };
  });
  return { run, items: await suggestChanges({ runs: 1, calls: past, partial: false }, run.policy) };
}

test.each(["rules: []", "rules: [{ tool: pay, when: args.amount > 5, then: ask }]"])(
  "under %s, the draft allows what was approved and still asks about the rest",
  async (policy) => {
    const { run, items } = await suggestionsFor(
      invoices.map((args) => pay(args)),
      { policy },
    );
    expect(items).toMatchObject([{ unbounded: ["note"], draft: { basedOn: 3 }, replay: { totals: { looser: 5 } } }]);
    const amended = { ...run, policy: [savedAs(items[0].draft.text)] };
    const others = [{ amount: 200 }, { amount: 251 }, { amount: -1 }, { to: ["b@example.org"] }, { bcc: "x" }];
    const outcomes = others.map((other) => ruleOn(amended, pay({ ...invoices[0], ...other })).outcome);
    expect(outcomes).toEqual(["allow", "ask", "ask", "ask", "ask"]);
    expect(ruleOn({ ...amended, untrustedTools: ["fetch_url"] }, pay(invoices[0])).outcome).toBe("ask");
  },
);

test("there is none after four approvals, a denial or an edit, or for an irreversible call", async () => {
  const calls = invoices.map((args) => pay(args));
  const found = await Promise.all([
    suggestionsFor(calls.slice(1)),
    suggestionsFor(calls, { last: { decision: "deny" } }),
    suggestionsFor(calls, { last: { args: { amount: 1 } } }),
    suggestionsFor(
      invoices.map((args) => pay(args, "irreversible")),
      { policy: "rules: [{ tool: pay, then: ask }]" },
    ),
  ]);
  expect(found.flatMap(({ items }) => items)).toEqual([]);
});

test("a contract's clause gets words on what to change there", async () => {
  const writes = invoices.map((_, n) => ({ tool: "write_file", args: {}, risk: "reversible", path: `db/${n}` }));
  const { items } = await suggestionsFor(writes, { contract: "approval_required: [{ path: db/** }]" });
  expect(items).toMatchObject([{ contract: "billing", draft: null, change: expect.stringContaining("once: true") }]);
});
