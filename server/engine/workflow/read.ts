import { open, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, isAbsolute, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { BelayError, codeOf, messageOf } from "@/server/base/errors";
import type { Contract } from "@/server/contract/contract";
import { decodeContract, MAX_CONTRACT_BYTES } from "@/server/contract/decode";
import { quote } from "@/server/contract/findings";
import type { ContractSource } from "@/server/workflow/definition";
import { parseWorkflow, type ParsedWorkflow } from "@/server/workflow/parse";
import { locate } from "../starting-files";

/** Where the contracts that a workflow names come from. A way that gives undefined leaves that contract unchecked. */
export interface Shelves {
  /** The folder that the workflow's relative paths start from. */
  directory: string | undefined;
  /** `path` is undefined for a relative name with no folder. */
  file(name: string, path: string | undefined): Promise<string | undefined>;
  saved(name: string): Promise<{ text: string; directory: string | null } | undefined>;
}

export interface StageContract {
  stage: string;
  source: ContractSource;
  text: string;
  /** The folder that its own relative paths start from. */
  directory: string | undefined;
  contract: Contract;
}

export type ReadWorkflow =
  (Extract<ParsedWorkflow, { ok: true }> & { stages: StageContract[] }) | Extract<ParsedWorkflow, { ok: false }>;

/** Parses a workflow together with the contracts of its stages. */
export async function readWorkflow(text: string, shelves: Shelves): Promise<ReadWorkflow> {
  const outline = parseWorkflow(text);
  if (!outline.ok) return outline;
  const found = new Map<string, Omit<StageContract, "contract"> | { problem: string }>();
  for (const stage of outline.workflow.stages) {
    if (stage.kind !== "contract") continue;
    try {
      const read = await find(stage.contract, shelves);
      if (read) found.set(stage.name, { stage: stage.name, source: stage.contract, ...read });
    } catch (error) {
      if (!(error instanceof BelayError) || error.kind === "forbidden") throw error;
      found.set(stage.name, { problem: error.message });
    }
  }
  const parsed = parseWorkflow(text, (stage) => found.get(stage));
  if (!parsed.ok) return parsed;
  const stages = [...parsed.contracts].flatMap(([stage, contract]) => {
    const read = found.get(stage);
    return read && "text" in read ? [{ ...read, contract }] : [];
  });
  const workspace = sharedWorkspace(parsed.contract, stages, shelves.directory);
  if (!("problem" in workspace)) return { ...parsed, contract: { ...parsed.contract, workspace }, stages };
  const refused = parseWorkflow(text, (stage) => (stage === workspace.stage ? workspace : found.get(stage)));
  const atStart = { line: 1, column: 1, endLine: 1, endColumn: 1, message: workspace.problem };
  return refused.ok ? { ok: false, problems: [atStart] } : refused;
}

async function find(
  source: ContractSource,
  { directory, file, saved }: Shelves,
): Promise<{ text: string; directory: string | undefined } | undefined> {
  if (source.from === "inline") return { text: source.text, directory };
  if (source.from === "saved") {
    const contract = await saved(source.name);
    return contract && { text: contract.text, directory: contract.directory ?? undefined };
  }
  const name = source.name.replace(/^~(?=\/)/, () => homedir());
  const path = directory !== undefined || isAbsolute(name) ? resolve(directory ?? "/", name) : undefined;
  const text = await file(source.name, path);
  return text === undefined ? undefined : { text, directory: path && dirname(path) };
}

/** The workflow's own source, or else the one that its stages agree on. Each hands the next a tree, so there is one. */
function sharedWorkspace(
  { workspace }: Contract,
  stages: StageContract[],
  directory: string | undefined,
): Contract["workspace"] | { stage: string; problem: string } {
  const shared = { ...workspace };
  for (const key of ["source", "ref"] as const) {
    if (workspace[key] !== undefined) continue;
    const named = stages.flatMap(({ stage, contract, directory: own }) => {
      const value = contract.workspace[key];
      if (value === undefined) return [];
      return [
        {
          stage,
          value: key === "source" && (own ?? directory) !== undefined ? locate(value, own ?? directory) : value,
        },
      ];
    });
    const [first] = named;
    const other = named.find(({ value }) => value !== first?.value);
    if (first && other) {
      const problem = `the stages ${quote(first.stage)} and ${quote(other.stage)} name different values for workspace.${key}, and a workflow works on one. Make them the same, or give the workflow its own "workspace".`;
      return { stage: other.stage, problem };
    }
    if (first) shared[key] = first.value;
  }
  return shared;
}

export async function readContractFile(name: string, path: string): Promise<string> {
  try {
    if (!(await stat(path)).isFile()) throw new Error("it is not a file. Name a contract's file.");
    return decodeContract(await buffer((await open(path)).createReadStream({ end: MAX_CONTRACT_BYTES })));
  } catch (error) {
    const cause = codeOf(error) === "ENOENT" ? "there is no such file. Check the path." : messageOf(error);
    throw new BelayError("bad_input", `cannot read ${quote(name)}: ${cause}`);
  }
}
