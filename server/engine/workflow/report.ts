import type { Clause } from "@/server/contract/contract";
import type { ContractReport } from "@/server/contract/report";
import type { PricedReport } from "@/server/models/price-report";
import { workflowClauses } from "@/server/workflow/clauses";
import { stageNamed } from "@/server/workflow/definition";
import { readWorkflow, type Shelves } from "./read";

const OF_AN_AGENT: Clause["section"][] = ["agent", "best_of", "tools", "policy", "budget"];

export interface WorkflowReport extends ContractReport {
  /** Those whose contract was at hand, each with its own clauses. */
  stages: { name: string; clauses: Clause[] }[];
}

/** What `belay check` and the editor show of a workflow. `reportOn` examines one stage's contract. */
export async function checkWorkflow(
  text: string,
  shelves: Shelves,
  reportOn: (contract: string) => Promise<PricedReport>,
): Promise<WorkflowReport & PricedReport> {
  const read = await readWorkflow(text, shelves);
  if (!read.ok) return { valid: false, problems: read.problems, warnings: [], clauses: [], stages: [], unpriced: [] };
  const report = { valid: true, problems: [], warnings: [...read.warnings], clauses: workflowClauses(read.workflow) };
  const stages: WorkflowReport["stages"] = [];
  const unpriced: PricedReport["unpriced"] = [];
  for (const { stage: name, text: contract } of read.stages) {
    const stage = stageNamed(read.workflow, name);
    const hasAgent = stage.kind === "contract" && !stage.checksOnly;
    const own = await reportOn(contract);
    stages.push({ name, clauses: own.clauses.filter(({ section }) => hasAgent || !OF_AN_AGENT.includes(section)) });
    if (hasAgent) unpriced.push(...own.unpriced.filter(({ model }) => !unpriced.some((each) => each.model === model)));
  }
  const atStart = { line: 1, column: 1, endLine: 1, endColumn: 1 };
  const unread = read.workflow.stages.flatMap((stage) =>
    stage.kind === "contract" && stage.contract.from !== "inline" && !read.contracts.has(stage.name)
      ? stage.contract.name
      : [],
  );
  const unchecked =
    unread.length > 0 ? [`These contracts are checked only when it starts: ${[...new Set(unread)].join(", ")}.`] : [];
  report.warnings.push(
    ...[...unpriced.map(({ message }) => message), ...unchecked].map((message) => ({ ...atStart, message })),
  );
  return { ...report, stages, unpriced };
}
