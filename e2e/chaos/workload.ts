import { FILE_IS_THERE } from "../support/billing";
import { call, calculatorContract, finish, fix, shell, together, write } from "../support/scripts";

export const EFFECTS = ["plain", "idempotent", "reconciling"];
export const MODEL_SETTINGS = { BELAY_PRICES: JSON.stringify({ "compatible/chaos": { input: 1, output: 1 } }) };

export function contractOf(source, billing, number) {
  const tools = [
    billing.sendInvoice({ name: "bill_plain" }),
    billing.sendInvoice({ name: "bill_idempotent", idempotent: true, confirm: billing.confirm }),
    billing.sendInvoice({ name: "bill_reconciling", reconcile: billing.reconcile, timeout: "1s" }),
  ];
  return calculatorContract(source, {
    objective: `Do job ${number}.`,
    acceptance: FILE_IS_THERE,
    approval_required: [{ command: "tee" }],
    tools,
    agent: { model: "compatible/chaos" },
    budget: { turns: 200, minutes: 60, usd: 1000 },
  });
}

/**
 * An agent that answers from the conversation alone. Every change to `log` appends, so a call that is lost or that
 * counts twice shows in the result. A step with `done` may fail after a kill, and is then tried again.
 */
export function agentOf(dice) {
  const edit = (line) => call("edit_file", { path: "log", old: "top\n", new: `top\n${line}\n` });
  const steps = [
    { turn: () => together(fix, write("log", "top\n"), write("old/name", "moved\n")) },
    ...dice.shuffled([
      { turn: () => together(edit("first"), call("read_file", { path: "log" }), edit("second")) },
      { turn: () => shell("echo command >> log && mv old new && chmod +x new/name") },
      { turn: ({ turn }) => shell(`echo approved | tee -a log # ${turn}`), done: "exited with code 0" },
      ...EFFECTS.map((kind) => ({
        turn: ({ job, turn }) => call(`bill_${kind}`, { ref: `${job}-${kind}`, turn }),
        done: "Done.",
      })),
    ]),
    { turn: () => finish },
  ];

  return ({ body, text, toolResults }, serial) => {
    const job = Number(/Do job (\d+)\./.exec(text)[1]);
    const replies = body.messages.filter(({ role }) => role === "assistant");
    const turn = replies.length + 1;
    const last = Number(/^Step (\d+)/.exec(replies.at(-1)?.content ?? "")?.[1] ?? -1);
    const { done } = steps[last] ?? {};
    const step = done && !toolResults.at(-1).includes(done) ? last : last + 1;
    const reply = steps[step].turn({ job, turn });
    const calls = reply.calls.map((each, index) => ({ ...each, id: `call_${serial}_${index}` }));
    return { job, turn, reply: { text: `Step ${step}, request ${serial}.`, calls } };
  };
}
