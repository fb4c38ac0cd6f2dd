import { BelayError } from "@/server/base/errors";
import { applyEdits, type Data, type Edit, type Path } from "@/server/contract/edit";
import { quote } from "@/server/contract/findings";
import { Refusal } from "@/server/contract/scalar";
import { MAX_STAGES, type StageKind } from "@/server/workflow/definition";
import { stagesBefore } from "@/server/workflow/graph";
import { readName } from "@/server/workflow/written";
import { mentionsRenamed, NAMING_PATHS } from "./mentions";
import { keysAt, nodeAt, sketchOf, textAt, type Sketch, type SketchedStage } from "./sketch";

// Each edit takes a workflow's text and gives it back with only the lines that it is about changed.

const FIRST_LOOPS = "2";
const FRESH: Record<StageKind, { name: string; body: Record<string, Data> }> = {
  contract: { name: "work", body: { contract: { objective: "Say what this stage achieves." } } },
  gate: { name: "approve", body: { gate: "Go on?" } },
  deliver: { name: "deliver", body: { deliver: {} } },
  revert: { name: "revert", body: { revert: {} } },
  open_issue: { name: "report", body: { open_issue: {}, with: { title: "'Say what is wrong'" } } },
  comment: { name: "comment", body: { comment: {}, with: { body: "'Say what happened'" } } },
};

/** The new stage needs `after`, if that is given. */
export function addStage(text: string, kind: StageKind, after?: string): { text: string; name: string } {
  const { stages } = opened(text);
  if (stages.length >= MAX_STAGES) throw refusal(`A workflow has ${MAX_STAGES} stages at most. Split it.`);
  const { name: stem, body } = FRESH[kind];
  let name = stem;
  for (let number = 2; isAmong(namesOf(stages), name); number += 1) name = `${stem}_${number}`;
  const edits = [{ path: ["stages", name], set: body }, ...(after === undefined ? [] : [needing(name, [after])])];
  return { text: edit(text, edits), name };
}

/** Needs, loops, expressions and the paths of its artifacts follow. */
export function renameStage(text: string, from: string, to: string): string {
  if (from === to) return text;
  const { stages } = opened(text);
  requireFree(to, from, namesOf(stages), "Another stage");
  const mentions = stages.flatMap((stage) => mentionsRenamed(stage, from, to));
  return edit(text, [...mentions, { path: ["stages", from], rename: to }]);
}

/** What needed it then needs what it needed. An expression that reads it stays, and shows as a problem. */
export function removeStage(text: string, name: string): string {
  const { stages } = opened(text);
  const { needs: inherited } = stageIn(stages, name);
  const mends = stages
    .filter((stage) => stage.name !== name)
    .flatMap((stage): Edit[] => {
      const needs = new Set(stage.needs.flatMap((need) => (need === name ? inherited : need)));
      const naming = NAMING_PATHS.filter((path) => textAt(stage.node, path).trim() === name);
      return [
        ...(stage.needs.includes(name) ? [needing(stage.name, [...needs])] : []),
        ...naming.map((path) => clearing(stage, path[0] === "loop" ? ["loop"] : path)),
      ];
    });
  return edit(text, [...mends, { path: ["stages", name], remove: true }]);
}

/** Whether `to` could come to need `from`. */
export function mayNeed({ stages }: Sketch, from: string, to: string): boolean {
  return from !== to && !stagesBefore({ stages }, from).includes(to);
}

/** Makes `to` need `from`. A line against the flow of the work can only be a loop, so it becomes one, with a bound. */
export function connect(text: string, from: string, to: string): string {
  const sketch = opened(text);
  if (!mayNeed(sketch, from, to)) return setLoop(text, from, to);
  const { needs, node } = stageIn(sketch.stages, to);
  if (needs.includes(from)) return text;
  const isList = needs.length > 0 && nodeAt(node, ["needs"])?.kind === "list";
  const added = { path: ["stages", to, "needs", Infinity], set: from };
  return edit(text, [isList ? added : needing(to, [...needs, from])]);
}

export function disconnect(text: string, from: string, to: string): string {
  const { node } = stageIn(opened(text).stages, to);
  const needs = nodeAt(node, ["needs"]);
  const places = (needs?.kind === "list" ? needs.items : [needs]).flatMap((need, at) =>
    textAt(need, []).trim() === from ? [at] : [],
  );
  return edit(
    text,
    places.toReversed().map((at) => ({ path: ["stages", to, "needs", at], remove: true })),
  );
}

/** With no `to`, the loop goes. */
export function setLoop(text: string, name: string, to: string | undefined): string {
  const stage = stageIn(opened(text).stages, name);
  if (!to) return edit(text, [clearing(stage, ["loop"])]);
  if (keysAt(stage.node, ["loop"]).length > 0) return edit(text, [{ path: ["stages", name, "loop", "to"], set: to }]);
  return edit(text, [{ path: ["stages", name, "loop"], set: { to, max: FIRST_LOOPS }, inline: true }]);
}

/** An empty text or list takes the key out, with the keys that mean nothing without it. */
export function setInStage(text: string, name: string, path: Path, value: Data): string {
  const stage = stageIn(opened(text).stages, name);
  const spelled = spelledOut(stage, path);
  if (value !== "" && !(Array.isArray(value) && value.length === 0)) {
    return edit(text, [...spelled, { path: ["stages", name, ...path], set: value, inline: Array.isArray(value) }]);
  }
  if (!nodeAt(stage.node, path)) return text;
  const dependent = (DEPENDENT_KEYS[path.join(".")] ?? []).map((key) => clearing(stage, [key]));
  return edit(text, [...dependent, clearing(stage, path)]);
}

const DEPENDENT_KEYS: Record<string, string[]> = { for_each: ["max_items", "parallel"], checks_only: ["from"] };
/** The keys that may be written as one of their values alone. */
const SHORT_FORMS: Record<string, string> = { gate: "ask", deliver: "to" };

function spelledOut({ name, node }: SketchedStage, [key = "", inner]: Path): Edit[] {
  const [short, value] = [SHORT_FORMS[key], textAt(node, [key])];
  return short && value && inner ? [{ path: ["stages", name, key], set: { [short]: value } }] : [];
}

/** Sets a key outside the stages. An empty text takes it out. */
export function setInHead(text: string, path: Path, value: string): string {
  return edit(text, [value === "" ? { path, remove: true } : { path, set: value }]);
}

/** Gives a key under `path`, such as one of `with`, another name. */
export function renameKey(text: string, path: Path, from: string, to: string): string {
  if (from === to) return text;
  requireFree(to, from, keysAt(opened(text).tree, path), "Another value");
  return edit(text, [{ path: [...path, from], rename: to }]);
}

export function addKey(text: string, path: Path, name: string, value: string): string {
  requireFree(name, undefined, keysAt(opened(text).tree, path), "Another value");
  return edit(text, [{ path: [...path, name], set: value }]);
}

function needing(name: string, needs: string[]): Edit {
  const path = ["stages", name, "needs"];
  return needs.length > 0 ? { path, set: needs, inline: true } : { path, remove: true };
}

/** A map goes with its last key, but the key that gives a stage its kind has to stay, and so has the stage. */
function clearing({ name, kind, node }: SketchedStage, path: Path): Edit {
  const parent = path.slice(0, -1);
  const mustStay = parent.length === 0 || (parent.length === 1 && parent[0] === kind);
  const isLast = nodeAt(node, path) !== undefined && keysAt(node, parent).length === 1;
  return mustStay && isLast
    ? { path: ["stages", name, ...parent], set: {} }
    : { path: ["stages", name, ...path], remove: true };
}

function requireFree(name: string, own: string | undefined, names: string[], other: string): void {
  const read = readName(name);
  if (read instanceof Refusal) throw refusal(read.message);
  const others = names.filter((each) => each !== own);
  if (isAmong(others, name)) throw refusal(`${other} is named ${quote(name)}. Choose another name.`);
}

function namesOf(stages: SketchedStage[]): string[] {
  return stages.map(({ name }) => name);
}

/** Keys match in any letter case. */
function isAmong(names: string[], name: string): boolean {
  return names.some((each) => each.toLowerCase() === name.toLowerCase());
}

function opened(text: string): Sketch {
  const sketch = sketchOf(text);
  if (!sketch) throw refusal("The workflow cannot be edited here until its YAML is mended.");
  return sketch;
}

function stageIn(stages: SketchedStage[], name: string): SketchedStage {
  const stage = stages.find((each) => each.name === name);
  if (!stage) throw refusal(`There is no stage ${quote(name)}.`);
  return stage;
}

function edit(text: string, edits: Edit[]): string {
  return applyEdits(text, edits, "workflow");
}

function refusal(message: string): BelayError {
  return new BelayError("bad_input", message);
}
