import { quote, type Finding, type Span } from "@/server/contract/findings";
import { nearest } from "@/server/contract/nearest";
import { readField, type KeyExplainer } from "@/server/contract/read-tree";
import { Refusal } from "@/server/contract/scalar";
import { explainUnknownKey } from "@/server/contract/unknown-key";
import { writtenSchema } from "@/server/contract/written";
import { normaliseParameters } from "@/server/contract/written-parameters";
import { isEmpty, type Entry, type TreeNode } from "@/server/contract/yaml-tree";
import { ACTIONS } from "./actions";
import { DEFAULT_MAX_ITEMS, DEFAULT_PARALLEL, STAGE_KINDS } from "./definition";
import type { ContractSource, Stage, StageKind } from "./definition";
import { textOfTree } from "./tree-text";
import { readName, writtenStageSchema, type WrittenStage } from "./written";

const FOR_CONTRACTS = ["outputs", "artifacts", "allow_unverified", "checks_only", "from", "for_each"] as const;
const FOR_AGENTS = ["outputs", "artifacts"] as const;
const FOR_LISTS = ["max_items", "parallel"] as const;

const SYNONYMS: Record<string, string> = {
  after: "needs",
  depends_on: "needs",
  requires: "needs",
  if: "when",
  inputs: "with",
  matrix: "for_each",
  retry: "loop",
  name: "workflow",
  jobs: "stages",
  steps: "stages",
  nodes: "stages",
};

/** A stage with its place in the text. */
export interface PlacedStage {
  stage: Stage;
  entry: Entry;
}

export const explainKey: KeyExplainer = (key, parent, valid) => {
  const typed = key.trim().toLowerCase();
  const likely = valid.find((name) => name === SYNONYMS[typed]) ?? nearest(key, valid);
  const isContracts = Object.hasOwn(writtenSchema.shape, typed) && !valid.includes(SYNONYMS[typed] ?? "");
  if (isContracts && /^(stages\.[^.]+)?$/.test(parent)) {
    return `unknown key ${quote(key)}. It belongs in a stage's contract.`;
  }
  if (likely) return `unknown key ${quote(key)}. Did you mean "${likely}"?`;
  if (/\W/.test(typed)) return explainUnknownKey(key, "policy", valid);
  return `unknown key ${quote(key)}. Use one of: ${valid.join(", ")}.`;
};

/** The entry that the keys lead to, whatever their letter case. */
export function entryAt(node: TreeNode, ...keys: string[]): Entry | undefined {
  const [first = "", ...rest] = keys;
  const entries = node.kind === "map" ? node.entries : [];
  const entry =
    entries.find(({ key }) => key.text.trim() === first) ??
    entries.find(({ key }) => key.text.trim().toLowerCase() === first);
  return entry && rest.length > 0 ? entryAt(entry.value, ...rest) : entry;
}

/** Undefined when it has problems, which it adds to `problems`. */
export function readStage(entry: Entry, problems: Finding[]): Stage | undefined {
  const name = readName(entry.key.text.trim());
  const before = problems.length;
  const refuse = (span: Span, message: string): undefined => void problems.push({ span, message });
  if (name instanceof Refusal) return refuse(entry.key.span, `stages: ${name.message}`);

  const field = `stages.${name}`;
  const reading = readField(entry.value, writtenStageSchema, field, explainKey);
  problems.push(...reading.problems);
  const read = problems.length === before && writtenStageSchema.safeParse(reading.value ?? {}).data;
  if (!read) return undefined;

  const at = (key: string): Span => (entryAt(entry.value, key) ?? entry).key.span;
  const [kind, second] = STAGE_KINDS.filter((each) => entryAt(entry.value, each));
  if (!kind) return refuse(entry.key.span, `${field} does nothing. Give it one of: ${STAGE_KINDS.join(", ")}.`);
  if (second) return refuse(at(second), `${field} has both "${kind}" and "${second}". Make them two stages.`);
  if ((kind === "contract" || kind === "gate") && read[kind] === undefined) {
    return refuse(at(kind), `${field}.${kind} is empty. Give ${kind === "gate" ? "the question" : "its file"}.`);
  }

  const forbid = (keys: readonly (keyof WrittenStage)[], why: string): void => {
    for (const key of keys.filter((each) => read[each])) refuse(at(key), `${field}: "${key}" ${why}. Remove it.`);
  };
  if (kind !== "contract") forbid(FOR_CONTRACTS, 'needs a "contract"');
  else if (read.checks_only) forbid(FOR_AGENTS, 'needs an agent, and "checks_only" has none');
  else forbid(["from"], 'needs "checks_only: true"');
  if (read.for_each === undefined) forbid(FOR_LISTS, 'needs "for_each"');
  if (read.loop && read.loop.max === undefined) {
    refuse(at("loop"), `${field}: this loop has no bound. Add "max:" and how often it may go back.`);
  }
  return problems.length === before ? normaliseStage(name, kind, read, entry.value) : undefined;
}

function normaliseStage(name: string, kind: StageKind, written: WrittenStage, node: TreeNode): Stage {
  const common = {
    name,
    needs: [...new Set(written.needs)],
    when: written.when,
    with: written.with ?? {},
    waitMs: written.wait,
    loop: written.loop && { ...written.loop, max: written.loop.max ?? 0 },
  };
  if (kind === "gate") {
    const gate = typeof written.gate === "object" ? written.gate : { ask: written.gate ?? "" };
    return { ...common, kind, ask: gate.ask, expiresMs: gate.expires, notAuthor: gate.not_author ?? false };
  }
  if (kind !== "contract") {
    const { stage, ...options } = written[kind] ?? {};
    const { normalise } = ACTIONS[kind];
    return { ...common, kind, stage: stage as string | undefined, options: normalise?.(options as never) ?? options };
  }
  const { for_each: list, max_items: maxItems = DEFAULT_MAX_ITEMS, parallel = DEFAULT_PARALLEL } = written;
  return {
    ...common,
    kind,
    contract: sourceOf(entryAt(node, "contract")?.value ?? node),
    checksOnly: written.checks_only ?? false,
    from: written.from,
    outputs: normaliseParameters(written.outputs) ?? {},
    artifacts: written.artifacts ?? [],
    allowUnverified: written.allow_unverified ?? false,
    forEach: list === undefined ? undefined : { list, maxItems, parallel },
  };
}

function sourceOf(node: TreeNode): ContractSource {
  if (node.kind !== "text" || isEmpty(node)) return { from: "inline", text: textOfTree(node) };
  const name = node.text.trim();
  return { from: /\.(ya?ml|json)$|^(\.{0,2}|~)\//i.test(name) ? "file" : "saved", name };
}
