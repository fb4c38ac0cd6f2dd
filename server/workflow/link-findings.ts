import type { Contract } from "@/server/contract/contract";
import { quote, type Finding, type Span } from "@/server/contract/findings";
import { suggest } from "@/server/contract/nearest";
import type { Parameter, Parameters } from "@/server/contract/parameters";
import { ACTIONS } from "./actions";
import { isAction, stageNamed, type Stage, type StageKind, type Workflow } from "./definition";
import { faultIn, mismatch } from "./expression-faults";
import { cycleThrough, stagesBefore } from "./graph";
import { entryAt, type PlacedStage } from "./read-stage";

const FLAG: Parameter = { type: "boolean", required: true };
const TEXT: Parameter = { type: "text", required: true };
const LIST: Parameter = { type: "list", required: true };

/** Needs that name no stage, or that go round in a circle. `names` has those of unreadable stages too. */
export function findGraphProblems(placed: PlacedStage[], names: string[]): Finding[] {
  const graph = { stages: placed.map(({ stage }) => stage) };
  const inCycles = new Set<string>();
  return placed.flatMap(({ stage: { name, needs }, entry }) => {
    const written = entryAt(entry.value, "needs")?.value;
    const at = (need: string | undefined): Span => {
      const items = written?.kind === "list" ? written.items : [];
      return (items.find((item) => item.kind === "text" && item.text.trim() === need) ?? written ?? entry.key).span;
    };
    const missing = needs
      .filter((need) => !names.includes(need))
      .map((need) => ({ span: at(need), message: `stages.${name}.needs: ${noStage(need, names)}` }));
    const cycle = inCycles.has(name) ? undefined : cycleThrough(graph, name);
    if (!cycle) return missing;
    for (const each of cycle) inCycles.add(each);
    const message = `stages.${name}.needs: this is a cycle with no bound (${cycle.join(" needs ")}). Remove one need, and go back with "loop: { to: STAGE, max: N }".`;
    return [...missing, { span: at(cycle[1]), message }];
  });
}

/** The earlier stage of that kind from which no other is nearer, if there is just one. */
export function nearestOfKind(workflow: Pick<Workflow, "stages">, name: string, kind: StageKind): string | undefined {
  const earlier = stagesBefore(workflow, name).filter((each) => stageNamed(workflow, each).kind === kind);
  const last = earlier.filter((each) => !earlier.some((later) => stagesBefore(workflow, later).includes(each)));
  return last.length === 1 ? last[0] : undefined;
}

/** Faults in what one stage of a sound graph says of the others. Its contract is undefined when it is not at hand. */
export function findLinkProblems(
  text: string,
  workflow: Workflow,
  { stage, entry }: PlacedStage,
  contract: Contract | undefined,
): Finding[] {
  const findings: Finding[] = [];
  const earlier = stagesBefore(workflow, stage.name);
  const names = workflow.stages.map(({ name }) => name);
  const refuse = (keys: string[], message: string, part: "key" | "value" = "value"): void => {
    const place = entryAt(entry.value, ...keys)?.[part] ?? entryAt(entry.value, keys[0] ?? "")?.key ?? entry.key;
    findings.push({ span: place.span, message: `${["stages", stage.name, ...keys].join(".")}: ${message}` });
  };
  const examine = (keys: string[], expression: string | undefined, wanted: Parameter | undefined): void => {
    const hasItem = keys[0] === "with" && stage.kind === "contract" && stage.forEach !== undefined;
    const scope = { workflow, stages: keys[0] === "loop" ? [...earlier, stage.name] : earlier, hasItem };
    const fault = expression === undefined ? undefined : faultIn(expression, scope, wanted);
    if (!fault || expression === undefined) return;
    refuse(keys, fault.message);
    const found = findings.at(-1) as Finding;
    const start = text.slice(...found.span).indexOf(expression);
    if (start !== -1) found.span = [Math.min(found.span[0] + start + fault.offset, found.span[1]), found.span[1]];
  };
  const requireEarlier = (keys: string[], name: string, kind?: StageKind): Stage | undefined => {
    if (!names.includes(name)) return void refuse(keys, noStage(name, names));
    const named = stageNamed(workflow, name);
    if (!earlier.includes(name)) refuse(keys, `${quote(name)} does not come before this stage. Add it to "needs".`);
    else if (kind && named.kind !== kind) refuse(keys, `${quote(name)} has no "${kind}". Name a stage that has.`);
    return named;
  };

  examine(["when"], stage.when, FLAG);
  examine(["loop", "when"], stage.loop?.when, FLAG);
  examine(["loop", "reason"], stage.loop?.reason, TEXT);
  if (stage.loop && stage.loop.to !== stage.name) requireEarlier(["loop", "to"], stage.loop.to);
  if (stage.kind === "contract") {
    examine(["for_each"], stage.forEach?.list, LIST);
    if (stage.from !== undefined) requireEarlier(["from"], stage.from, "deliver");
  }
  const about = isAction(stage) && ACTIONS[stage.kind].about;
  if (about && stage.stage !== undefined) {
    const named = requireEarlier([stage.kind, "stage"], stage.stage, about.kind);
    if (named?.kind === "contract" && named.from !== undefined) {
      refuse([stage.kind], `${quote(named.name)} checks a delivered commit. Name another with "stage:".`, "key");
    }
  } else if (about && about.required) {
    refuse([stage.kind], `name the earlier "${about.kind}" stage that it is about, with "stage:" and "needs".`, "key");
  }

  const declared = parametersOf(stage, contract);
  for (const [name, expression] of Object.entries(stage.with)) {
    const known = Object.keys(declared ?? {});
    if (!declared || known.includes(name)) examine(["with", name], expression, declared?.[name]);
    else {
      const fix = known.length > 0 ? suggest(name, known) : "It takes none.";
      refuse(["with", name], `the stage has no parameter ${quote(name)}. ${fix}`, "key");
    }
  }
  for (const [name, wanted] of Object.entries(declared ?? {}).filter(([each]) => !Object.hasOwn(stage.with, each))) {
    const same = stage.kind === "contract" ? workflow.parameters[name] : undefined;
    const fault = mismatch(same, wanted);
    if (fault) refuse([], `it takes the workflow's parameter ${quote(name)}, and ${fault}`);
    else if (!same && wanted.required && wanted.default === undefined) {
      refuse([], `nothing fills its parameter ${quote(name)}. Add "with: { ${name}: … }".`);
    }
  }
  return findings;
}

/** Undefined when any name will do. */
function parametersOf(stage: Stage, contract: Contract | undefined): Parameters | undefined {
  if (stage.kind === "gate") return undefined;
  return stage.kind === "contract" ? contract && (contract.parameters ?? {}) : ACTIONS[stage.kind].inputs;
}

function noStage(name: string, names: string[]): string {
  return `there is no stage ${quote(name)}. ${suggest(name, names)}`;
}
