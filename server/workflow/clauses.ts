import type { Clause } from "@/server/contract/contract";
import { counted, formatDuration } from "@/server/receipt/figures";
import type { Stage, Workflow } from "./definition";

const BUDGETS = {
  usd: "Each stage's share is set aside before it starts, so stages side by side cannot pass it.",
  turns: "Each stage's share is set aside before it starts, so stages side by side cannot pass it.",
  minutes: "Working time. Stages side by side use the same minutes, and a wait uses none.",
};

/** The workflow's own clauses. Each stage's contract has its own. */
export function workflowClauses({ objective, stages, budget }: Workflow): Clause[] {
  return [
    { section: "objective", text: objective, hold: "advisory", how: "Only the stages' acceptance proves it." },
    ...stages.flatMap(stageClauses),
    ...(["usd", "turns", "minutes"] as const).flatMap((name): Clause[] =>
      budget[name] === undefined
        ? []
        : [{ section: "budget", text: `${name}: ${budget[name]}`, hold: "enforced", how: BUDGETS[name] }],
    ),
  ];
}

function stageClauses(stage: Stage): Clause[] {
  const { name, needs, when, waitMs, loop } = stage;
  const terms = [
    `${name}: ${workOf(stage)}`,
    needs.length > 0 && `after ${needs.join(" and ")}`,
    when !== undefined && `when ${when}`,
    waitMs !== undefined && `once ${formatDuration(waitMs)} have passed`,
    loop && `back to ${loop.to} at most ${counted(loop.max, "time")}`,
  ];
  const own: Clause = { section: "stages", text: terms.filter(Boolean).join(", "), ...holdOf(stage) };
  const outputs = stage.kind === "contract" ? Object.keys(stage.outputs) : [];
  if (outputs.length === 0) return [own];
  const how = "Their types are checked. Their values are the agent's word.";
  return [own, { section: "stages", text: `${name} gives ${outputs.join(", ")}`, hold: "advisory", how }];
}

function workOf(stage: Stage): string {
  if (stage.kind === "gate") return `asks "${stage.ask}"`;
  if (stage.kind !== "contract") return `${stage.kind.replace("_", " ")}${stage.stage ? ` (${stage.stage})` : ""}`;
  const contract = stage.contract.from === "inline" ? "its own contract" : stage.contract.name;
  const each = stage.forEach ? ` for each of ${stage.forEach.list}, at most ${stage.forEach.maxItems}` : "";
  return `${stage.checksOnly ? "the checks of " : ""}${contract}${each}`;
}

function holdOf(stage: Stage): Pick<Clause, "hold" | "how"> {
  if (stage.kind === "gate") return { hold: "judged", how: "The stages after it wait for a person's approval." };
  if (stage.kind !== "contract") return { hold: "enforced", how: "Belay does it once, outside any sandbox." };
  if (stage.allowUnverified) return { hold: "advisory", how: "The stages after it go on even if it is unverified." };
  return { hold: "enforced", how: "The stages after it get its files only once it is verified." };
}
