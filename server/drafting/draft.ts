import { join } from "node:path";
import { MINUTE_MS } from "@/server/base/durations";
import { BelayError } from "@/server/base/errors";
import { treeOf } from "@/server/base/text-tree";
import { openForEditing, setAt } from "@/server/contract/edit";
import { atMostAtOnce } from "@/server/engine/at-once";
import { pinModel } from "@/server/engine/pin-models";
import { withScratch, type Scratch } from "@/server/engine/scratch";
import { validContract } from "@/server/engine/start";
import { readFiles } from "@/server/engine/starting-files";
import { savedPolicy } from "@/server/gateway/live-policy";
import type { Journal } from "@/server/journal/journal";
import { sightBeforeRun } from "@/server/knowledge/sight";
import type { Settings } from "@/server/machine/settings";
import { openModel } from "@/server/models/open";
import { detectCommands } from "@/server/project/commands";
import { formatCost } from "@/server/receipt/figures";
import type { Actor } from "@/server/run/records";
import type { Cost } from "@/server/run/state";
import type { Upload } from "@/server/run/upload";
import type { ModelFacts } from "@/server/run/values";
import { admit } from "@/server/secrets/admit";
import { openVault } from "@/server/secrets/vault";
import { Exhibits } from "@/server/verify/judge/exhibits";
import { rootsFor } from "@/server/workspace/roots";
import { openSnapshotStore } from "@/server/workspace/store";
import { converse } from "./converse";
import { loosened, unguarded } from "./doubts";
import { draftablePart, draftedAmong } from "./draftable";
import { openingMessage, type Answer } from "./prompt";
import { Purse, type NoReply } from "./purse";
import { Sitting } from "./sitting";
import type { Proposal } from "./tools";

const MAX_MINUTES = 10;
const DEFAULT_USD = 2;
const MAX_AT_ONCE = 4;
const enter = atMostAtOnce(MAX_AT_ONCE, "drafts");

export interface DraftRequest {
  organisationId: string;
  projectId: string;
  author: Actor;
  /** What the person wants, in their own words. */
  request: string;
  /** The text to revise: an earlier draft, or a contract of the person's own. */
  contract?: string | undefined;
  /** Everything that the person has said since the request. */
  answers?: Answer[] | undefined;
  /** In place of the contract's `workspace.source`. */
  source?: string | undefined;
  directory?: string | undefined;
  upload?: Upload | undefined;
  model?: string | undefined;
  /** The most that this draft may cost. */
  usd?: number | undefined;
  signal?: AbortSignal | undefined;
}

export interface Draft extends Proposal {
  /** Belay's own, where `notes` are the model's. */
  warnings: string[];
  model: Pick<ModelFacts, "id" | "scripted">;
  cost: Cost;
}

/** Has a model draft a contract. Nothing is run or stored, and a next draft needs only this one's text and the answers. */
export function draftContract(settings: Settings, journal: Journal, request: DraftRequest): Promise<Draft> {
  return enter(() => withScratch(settings, (scratch) => draftIn(scratch, settings, journal, request), journal.blobs));
}

async function draftIn(
  { folder, blobs }: Scratch,
  settings: Settings,
  journal: Journal,
  input: DraftRequest,
): Promise<Draft> {
  const { projectId, author, request, answers = [] } = input;
  const { database } = journal;
  const { refuseSecretsIn } = await admit({ settings, database, projectId }, { author });
  refuseSecretsIn("The request", [request, answers, input.source, input.contract]);
  const contractText = startingText(input);
  const before = validContract(contractText);
  refuseSecretsIn("The contract", before);

  const id = input.model ?? settings.defaultModel;
  if (id === undefined) {
    const key = "ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY or BELAY_COMPATIBLE_BASE_URL";
    const fix = `Give Belay ${key}, and name a model with --model PROVIDER/MODEL or BELAY_MODEL.`;
    throw new BelayError(
      "bad_input",
      `A draft needs a model. ${fix} "belay init" and the editor's templates need none.`,
    );
  }
  const roots = await rootsFor(settings, author);
  const facts = await pinModel(id, { ...input, settings, blobs, roots });
  // As for a run, so that hidden files are absent: what the model writes, the agent will read.
  const { base } = await readFiles(settings, { ...journal, blobs }, { ...input, contractText }, before, roots);
  const store = await openSnapshotStore({ gitDir: join(folder, "git"), base, checkpoints: [], blobs });
  const paths = await store.listPaths(base.tree);
  const maySee = sightBeforeRun(before, await savedPolicy(journal, input));
  const readBase = async (path: string): Promise<Uint8Array | undefined> =>
    maySee(path, "file") ? store.readFile(base.tree, path) : undefined;
  const commands = await detectCommands(treeOf(paths, readBase));
  const exhibits = await Exhibits.of(store, { tree: base.tree, checks: [], maySee });
  const { redact } = await openVault(settings, database, { projectId, author });

  const isFresh = input.contract === undefined;
  const setup = isFresh ? commands.setup : before.workspace.setup;
  const contract = isFresh ? furnished(contractText, setup, facts, settings) : contractText;
  const earlier = isFresh ? undefined : draftablePart(contract);
  const overview = await exhibits.listing("");
  const opening = redact(openingMessage({ request, answers, earlier, overview, commands, setup }));
  const sitting = new Sitting({ exhibits, contract, paths, redact });
  const model = await openModel(facts, { settings, blobs });
  const purse = new Purse({ journal, projectId, model, limitUsd: input.usd ?? DEFAULT_USD });
  const ending = await inTime(input.signal, (signal) => converse(sitting, purse, opening, signal));
  if (!sitting.draft) {
    const spent = purse.cost.inputTokens > 0 || purse.cost.possibleUsd ? ` Cost: ${formatCost(purse.cost)}.` : "";
    // A replay file is the caller's own input.
    throw new BelayError(
      ending.isSetup && !facts.scripted ? "setup" : "bad_input",
      `There is no draft. ${ending.cause}${spent}`,
    );
  }

  const { doubts, ...proposal } = sitting.draft;
  const overreach = [...sitting.overreach].slice(0, 10).join(", ");
  const after = validContract(proposal.contract);
  const warnings = [
    ...(overreach ? [`The model tried to set ${overreach}, which only a person may. Belay refused that.`] : []),
    ...loosened(before, after),
    ...(await unguarded(before, after, { basePaths: paths, readBase })),
    ...doubts,
    ...base.notes,
    ...(isFresh ? commands.notes : []),
  ];
  return { ...proposal, warnings, model: { id, scripted: facts.scripted }, cost: purse.cost };
}

function startingText({ contract, request, source }: DraftRequest): string {
  if (contract !== undefined) validContract(contract);
  const text = contract ?? setAt("", ["objective"], request);
  const opened = openForEditing(text);
  if (!opened.ok) throw new BelayError("bad_input", `The contract cannot be revised. ${opened.cause}`);
  const [shared] = draftedAmong(opened.shared);
  if (shared)
    throw new BelayError("bad_input", `A draft cannot revise "${shared}", which uses YAML anchors. Write them out.`);
  const isKept = source === undefined || source === validContract(text).workspace.source;
  return isKept ? text : setAt(text, ["workspace", "source"], source);
}

/** What a new contract needs in order to run, and a model may not write. */
function furnished(text: string, setup: string | undefined, model: ModelFacts, { defaultModel }: Settings): string {
  const budget = { attempts: "3", minutes: "30", ...(model.priced && { usd: "5" }) };
  const funded = setAt(setup ? setAt(text, ["workspace", "setup"], setup) : text, ["budget"], budget);
  return model.scripted || model.id === defaultModel ? funded : setAt(funded, ["agent", "model"], model.id);
}

async function inTime(
  cancel: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<NoReply>,
): Promise<NoReply> {
  const clock = AbortSignal.timeout(MAX_MINUTES * MINUTE_MS);
  try {
    return await work(cancel ? AbortSignal.any([clock, cancel]) : clock);
  } catch (error) {
    if (cancel?.aborted) throw new BelayError("conflict", "The draft was cancelled.");
    if (!clock.aborted) throw error;
    return { cause: `The model took more than ${MAX_MINUTES} minutes.`, isSetup: true };
  }
}
