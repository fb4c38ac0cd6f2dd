import { checkParameters, declaredAmong, parameterValueSchema } from "@/server/contract/parameters";
import type { ParameterValues } from "@/server/contract/parameters";
import { Refusal } from "@/server/contract/scalar";
import { ACTIONS } from "./actions";
import type { Stage } from "./definition";
import type { StageEnd, Task } from "./events";
import { evaluate, referencesIn } from "./expressions";
import { join } from "./join";
import { record, type Move, type WorkflowRun } from "./moves";
import { currentRound, nextRoundNumber, pinOf } from "./state";
import { variablesFor } from "./variables";

/** Begins a stage, or ends it at once. Undefined while a stage that it needs goes on. */
export function beginStage(run: WorkflowRun, stage: Stage): Move | undefined {
  const { workflow } = run;
  const needs = stage.needs.flatMap((name) => {
    const end = currentRound(workflow, name)?.end;
    return end ? [{ name, ...end }] : [];
  });
  if (needs.length < stage.needs.length) return undefined;
  const joined = join(
    run,
    needs.map(({ files }) => files),
  );
  if ("do" in joined) return joined;

  const place = { stage: stage.name, round: nextRoundNumber(workflow, stage.name) };
  const end = (status: StageEnd["status"], reason: string): Move => {
    const verdict = status === "failed" || status === "unverified" ? status : null;
    return record({
      type: "stage.ended",
      ...place,
      end: { status, verdict, reason, outputs: {}, files: joined.files },
    });
  };
  const watched = watchedBy(stage);
  const bad = needs.find(({ name, status }) => status !== "done" && status !== "skipped" && !watched.includes(name));
  if (bad) return end("blocked", `It needs ${bad.name}, which ${bad.status === "failed" ? "" : "is "}${bad.status}.`);
  // Even a stage that is skipped hands its files on, and these would be only a part.
  if (joined.clash) return end("failed", joined.clash);
  if (needs.length > 0 && needs.every(({ name, status }) => status === "skipped" && !watched.includes(name))) {
    return end("skipped", `It needs ${stage.needs.join(" or ")}, which did not run.`);
  }

  const variables = variablesFor(run, stage.name, place.round);
  const holds = stage.when === undefined || conditionIn("when", stage.when, variables);
  if (holds instanceof Refusal) return end("failed", holds.message);
  if (!holds) return end("skipped", `Its condition is false: ${stage.when}`);
  if (lacksMergedCommit(run, stage)) return end("unverified", "The merged commit could not be fetched to check it.");
  const tasks = tasksOf(run, stage, variables);
  if (tasks instanceof Refusal) return end("failed", tasks.message);
  if (tasks.length === 0) return end("skipped", "Its list is empty.");
  return record({ type: "stage.began", ...place, input: joined.files, tasks });
}

function lacksMergedCommit({ workflow }: WorkflowRun, stage: Stage): boolean {
  if (stage.kind !== "contract" || stage.from === undefined) return false;
  const answer = currentRound(workflow, stage.from)?.action?.answer;
  return answer?.outputs.merged === true && !answer.base;
}

export function conditionIn(key: string, expression: string, variables: Record<string, unknown>): boolean | Refusal {
  const value = valueIn(key, expression, variables);
  if (value instanceof Refusal || typeof value === "boolean") return value;
  return new Refusal(`Its "${key}" gave ${value === undefined ? "no value" : "neither true nor false"}: ${expression}`);
}

export function valueIn(key: string, expression: string, variables: Record<string, unknown>): unknown {
  const result = evaluate(expression, variables);
  return "cause" in result
    ? new Refusal(`Its "${key}" cannot be worked out (${result.cause}): ${expression}`)
    : result.value;
}

/** The stages whose ending the condition asks about, and for which it therefore answers. */
function watchedBy({ when }: Stage): string[] {
  return (when === undefined ? [] : referencesIn(when)).flatMap(({ path: [variable, name = "", fact] }) =>
    variable === "stages" && (fact === "status" || fact === "verdict") ? [name] : [],
  );
}

function tasksOf(run: WorkflowRun, stage: Stage, variables: Record<string, unknown>): Task[] | Refusal {
  const items = itemsOf(stage, variables);
  if (items instanceof Refusal) return items;
  const tasks: Task[] = [];
  for (const item of items) {
    const values = valuesOf(run, stage, item === undefined ? variables : { ...variables, item });
    if (values instanceof Refusal) return values;
    tasks.push({ item, values });
  }
  return tasks;
}

function itemsOf(stage: Stage, variables: Record<string, unknown>): (string | undefined)[] | Refusal {
  if (stage.kind !== "contract" || !stage.forEach) return [undefined];
  const { list, maxItems } = stage.forEach;
  const items = valueIn("for_each", list, variables) ?? [];
  if (items instanceof Refusal) return items;
  if (!Array.isArray(items) || items.some((item) => typeof item === "object")) {
    return new Refusal(`Its "for_each" gave no list of texts: ${list}`);
  }
  if (items.length <= maxItems) return items.map(String);
  return new Refusal(`Its list has ${items.length} items, and "max_items" is ${maxItems}.`);
}

function valuesOf(run: WorkflowRun, stage: Stage, variables: Record<string, unknown>): ParameterValues | Refusal {
  const given: Record<string, unknown> = {};
  for (const [name, expression] of Object.entries(stage.with)) {
    const value = valueIn(`with.${name}`, expression, variables);
    if (value instanceof Refusal) return value;
    given[name] = value;
  }
  if (stage.kind === "gate") {
    const shown = Object.entries(given).filter(([, value]) => value !== undefined && value !== null);
    return Object.fromEntries(
      shown.map(([name, value]) => [name, parameterValueSchema.safeParse(value).data ?? String(value)]),
    );
  }
  const isContract = stage.kind === "contract";
  const declared = isContract ? pinOf(run.workflow, stage.name).terms.contract.parameters : ACTIONS[stage.kind].inputs;
  const checked = checkParameters(declared, { ...(isContract && declaredAmong(declared, run.parameters)), ...given });
  return checked.ok ? checked.values : new Refusal(checked.problems.map(({ message }) => message).join(" "));
}
