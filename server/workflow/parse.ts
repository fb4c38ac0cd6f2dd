import type { Contract } from "@/server/contract/contract";
import { quote, toProblems, type Finding, type Problem } from "@/server/contract/findings";
import { formatProblem, parseContract, parseContractTree, readYaml } from "@/server/contract/parse";
import { MAX_COUNT, MAX_MINUTES } from "@/server/contract/quantities";
import { readField } from "@/server/contract/read-tree";
import { asksForNothing, WORKFLOW_KEYS } from "@/server/contract/workflow-keys";
import { isEmpty, type Entry, type MapNode } from "@/server/contract/yaml-tree";
import { ACTIONS } from "./actions";
import { isAction, MAX_STAGES, type ContractStage, type Workflow } from "./definition";
import { findGraphProblems, findLinkProblems, nearestOfKind } from "./link-findings";
import { entryAt, explainKey, readStage, type PlacedStage } from "./read-stage";
import { SHARED_KEYS, writtenWorkflowSchema } from "./written";

const NAMES_A_WORKFLOW = /(^|[{,])[ \t\ufeff]*["']?(workflow|stages)["']?[ \t]*:/im;

/** The text of the file or saved contract that a stage names, or why there is none. Undefined leaves it unchecked. */
export type ContractFinder = (stage: string) => { text: string } | { problem: string } | undefined;

export type ParsedWorkflow =
  | {
      ok: true;
      workflow: Workflow;
      /** The terms of the workflow's own run. */
      contract: Contract;
      /** Of the stages whose contract was at hand, by their names. */
      contracts: Map<string, Contract>;
      warnings: Problem[];
    }
  | { ok: false; problems: Problem[] };

/** Whether the text is meant as a workflow and not as a contract, even if it has faults. */
export function isWorkflow(source: string): boolean {
  if (!NAMES_A_WORKFLOW.test(source)) return false;
  const { tree } = readYaml(source);
  if (tree?.kind !== "map") return /^\ufeff?(workflow|stages):/im.test(source);
  return WORKFLOW_KEYS.some((key) => {
    const entry = entryAt(tree, key);
    return entry !== undefined && !asksForNothing(entry.value);
  });
}

/** Reads a workflow from YAML or JSON. Bad input never throws: every problem comes back, in line order. */
export function parseWorkflow(source: string, find: ContractFinder = () => undefined): ParsedWorkflow {
  const { text, tree, problems } = readYaml(source, "workflow");
  const refused = (more: Problem[] = []): ParsedWorkflow => ({ ok: false, problems: inOrder(text, problems, more) });
  if (!tree) return refused();
  if (tree.kind !== "map") {
    problems.push({ span: tree.span, message: 'this is no workflow. Start with "workflow: " and its name.' });
    return refused();
  }

  const { placed, names } = readStages(tree, problems);
  const head = readHead(tree, problems);
  problems.push(...findGraphProblems(placed, names));
  if (!head || problems.length > 0) return refused();
  const own = parseContractTree(text, ownTerms(tree, head.name, names));
  if (!own.ok) return refused(own.problems);

  const { objective, parameters = {} } = own.contract;
  const workflow = { ...head, objective, parameters, stages: placed.map(({ stage }) => stage) };
  for (const stage of workflow.stages.filter(isAction)) {
    const { about } = ACTIONS[stage.kind];
    stage.stage ??= about && nearestOfKind(workflow, stage.name, about.kind);
  }
  const contracts = new Map<string, Contract>();
  // The workflow's own terms have no acceptance, since its stages bring the checks.
  const ownWarnings = own.warnings.filter(({ message }) => !message.includes("no acceptance item"));
  const found = { problems: [] as Problem[], warnings: ownWarnings };
  for (const { stage, entry } of placed) {
    const read = stage.kind === "contract" ? readContract(text, stage, entry, find) : undefined;
    if (read?.contract) contracts.set(stage.name, read.contract);
    found.problems.push(...(read?.problems ?? []));
    found.warnings.push(...(read?.warnings ?? []));
    problems.push(...findLinkProblems(text, workflow, { stage, entry }, read?.contract));
  }
  if (problems.length + found.problems.length > 0) return refused(found.problems);

  const { turns = MAX_COUNT, minutes = MAX_MINUTES, usd } = workflow.budget;
  const contract = { ...own.contract, budget: { attempts: 1, turns, minutes, ...(usd !== undefined && { usd }) } };
  // As a journal gives it back, with no absent keys.
  const stored = JSON.parse(JSON.stringify(workflow)) as Workflow;
  return { ok: true, workflow: stored, contract, contracts, warnings: inOrder(text, [], found.warnings) };
}

function readHead(tree: MapNode, problems: Finding[]): Pick<Workflow, "name" | "budget"> | undefined {
  // The stages are read one by one, so that a fault in one does not hide what is wrong between the others.
  const stages = entryAt(tree, "stages");
  const nothing = { kind: "text", span: tree.span, text: "", plain: true } as const;
  const entries = tree.entries.map((entry) => (entry === stages ? { ...entry, value: nothing } : entry));
  const reading = readField({ ...tree, entries }, writtenWorkflowSchema, "", explainKey);
  problems.push(...reading.problems);
  const written = reading.problems.length === 0 && writtenWorkflowSchema.safeParse(reading.value).data;
  if (!written) return undefined;
  if (written.workflow !== undefined) return { name: written.workflow, budget: written.budget ?? {} };
  problems.push({ span: tree.entries[0]?.key.span ?? tree.span, message: 'add "workflow: " and its name.' });
  return undefined;
}

function readStages(tree: MapNode, problems: Finding[]): { placed: PlacedStage[]; names: string[] } {
  const written = entryAt(tree, "stages");
  const all = written?.value.kind === "map" ? written.value.entries : [];
  const span = (written ?? tree.entries[0])?.key.span ?? tree.span;
  if (all.length === 0 || all.length > MAX_STAGES) {
    const message =
      all.length > 0
        ? `there are more than ${MAX_STAGES} stages. Split the workflow.`
        : 'the workflow has no stages. Write each under "stages:" as "NAME: { contract: FILE }".';
    if (written?.value.kind !== "broken") problems.push({ span, message });
    return { placed: [], names: [] };
  }
  const names: string[] = [];
  const placed = all.flatMap((entry) => {
    const name = entry.key.text.trim();
    if (names.includes(name)) {
      const message = `two stages are named ${quote(name)}. Give each its own name.`;
      if (!entry.merged) problems.push({ span: entry.key.span, message });
      return [];
    }
    names.push(name);
    const stage = readStage(entry, problems);
    return stage ? [{ stage, entry }] : [];
  });
  return { placed, names };
}

/** The workflow's own run has a contract like any other, made of the keys that the two share. */
function ownTerms(tree: MapNode, name: string, stages: string[]): MapNode {
  const shared = SHARED_KEYS.flatMap((key) => entryAt(tree, key) ?? []).filter(({ value }) => !isEmpty(value));
  const { span } = tree;
  const made = (key: string, text: string): Entry => ({
    key: { kind: "text", span, text: key, plain: true },
    value: { kind: "text", span, text, plain: false },
    merged: true,
  });
  const objective = `Carry out the stages of ${name}: ${stages.join(", ")}.`;
  return { ...tree, entries: [...shared, made("name", name), made("objective", objective)] };
}

function readContract(
  text: string,
  stage: ContractStage,
  entry: Entry,
  find: ContractFinder,
): { contract?: Contract; problems?: Problem[]; warnings?: Problem[] } | undefined {
  const node = entryAt(entry.value, "contract")?.value ?? entry.value;
  const source = stage.contract;
  const here = (message: string): Problem[] =>
    toProblems(text, [{ span: node.span, message: `stages.${stage.name}.contract: ${message}` }]);
  const named = (problems: Problem[]): Problem[] =>
    source.from === "inline" ? problems : problems.flatMap((problem) => here(formatProblem(source.name, problem)));

  const found = source.from === "inline" ? undefined : find(stage.name);
  if (found && "problem" in found) return { problems: here(found.problem) };
  if (source.from !== "inline" && !found) return undefined;
  const parsed = found ? parseContract(found.text) : parseContractTree(text, node);
  if (!parsed.ok) return { problems: named(parsed.problems) };
  const { contract, warnings } = parsed;
  if (contract.deliver) {
    return {
      problems: here(
        'a stage has only a part of the change, so its contract cannot have "deliver". Make that a stage.',
      ),
    };
  }
  return { contract, warnings: named(warnings) };
}

function inOrder(text: string, findings: Finding[], more: Problem[]): Problem[] {
  const all = [...toProblems(text, findings), ...more];
  const distinct = new Map(all.map((problem) => [`${problem.line}:${problem.column} ${problem.message}`, problem]));
  return [...distinct.values()].toSorted((one, other) => one.line - other.line || one.column - other.column);
}
