import { stringify } from "yaml";
import { FILE_IS_THERE } from "../support/billing";
import { CALCULATOR, calculatorContract, call, finish, fix, shell, together, wrongFix } from "../support/scripts";
import { writes } from "../support/workflows";

/**
 * The kinds of run, each with the verdict that it must end with whenever its worker is killed. Their background jobs
 * have `marker` in their command lines, so one that outlives its sandbox is found.
 */
export function kindsOf(site, billing, marker) {
  const source = site.repository(CALCULATOR);
  const job = `node -e 'setInterval(() => {}, 1000)' ${marker}`;
  const scripted = (turns, fields = {}) =>
    calculatorContract(source, { agent: { model: site.replay(turns) }, ...fields });
  const stage = (path, needs = []) => ({
    needs,
    contract: {
      objective: `Write ${path}.`,
      acceptance: [{ file: path }],
      agent: { model: site.replay([writes({ [path]: "x\n" })]) },
    },
  });
  const subagent = {
    ...call("delegate", { task: "Find add.", read_only: true }).calls[0],
    child: [call("search_files", { pattern: "add" }), finish],
  };
  const notes = Array.from({ length: 40 }, (_none, step) =>
    call("remember", { kind: "progress", text: `Step ${step}.` }),
  );
  const invoice = {
    tools: [billing.sendInvoice({ idempotent: true, confirm: billing.confirm })],
    acceptance: FILE_IS_THERE,
  };

  const kinds = {
    "a provider's model": { contract: calculatorContract(source, { agent: { model: "anthropic/claude-sonnet-4-5" } }) },
    "a second attempt": { contract: scripted([wrongFix, finish, fix, finish]) },
    "a failure": { contract: scripted([wrongFix, finish], { budget: { attempts: 1 } }), verdict: "failed" },
    "an approval": {
      contract: scripted([shell("echo x | tee log"), fix, finish], { approval_required: [{ command: "tee" }] }),
    },
    "an effect": { contract: scripted([call("send_invoice", { ref: "soak" }), finish], invoice) },
    "a background job": { contract: scripted([shell(job, { background: true }), shell("seq 300000"), fix, finish]) },
    "a cancel": {
      contract: scripted([shell(`${job} & sleep 100`), shell("sleep 101"), shell("sleep 102"), finish]),
      verdict: "stopped",
      isCancelled: true,
    },
    "a subagent": { contract: scripted([{ calls: [subagent] }, fix, finish]) },
    "a long run": { contract: scripted([...notes, fix, finish]) },
    "a command agent": {
      contract: calculatorContract(source, { agent: { command: "sed -i 's/a - b/a + b/' src/add.js" } }),
    },
    "a workflow": {
      contract: { workflow: "two", workspace: { source }, stages: { one: stage("one"), two: stage("two", ["one"]) } },
    },
  };
  return Object.entries(kinds).map(([name, { contract, ...rest }]) => ({
    name,
    text: stringify(contract),
    verdict: "verified",
    ...rest,
  }));
}

/** The provider's model keeps no state, so a turn that a kill cut off gets the same answer again. */
export function providerTurn({ toolResults }) {
  return toolResults.length === 0 ? together(call("read_file", { path: "src/add.js" }), fix) : finish;
}
