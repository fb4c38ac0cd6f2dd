import { mkdtemp, realpath } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { HARNESS_VERSION } from "@/server/agents/built-in";
import { BelayError } from "@/server/base/errors";
import { formatProblem } from "@/server/contract/parse";
import { reportOn } from "@/server/contract/report";
import { savedPolicy } from "@/server/gateway/live-policy";
import { refuseToolHosts } from "@/server/gateway/outside/guarded-hosts";
import { registeredDeclarations } from "@/server/gateway/outside/registered";
import { createRun } from "@/server/journal/create";
import type { Journal } from "@/server/journal/journal";
import { ensureHomeFolder } from "@/server/machine/home";
import type { Settings } from "@/server/machine/settings";
import { pathHold } from "@/server/policy/rule";
import type { Actor } from "@/server/run/records";
import { pathsOf, type Base } from "@/server/run/values";
import { admit } from "@/server/secrets/admit";
import { captureWork } from "@/server/workspace/branch/capture-work";
import { provenanceOf } from "@/server/workspace/branch/provenance";
import { withheldWithin } from "@/server/workspace/capture/withheld";
import { removeFolder } from "@/server/workspace/folders";
import { GitError } from "@/server/workspace/git/command";
import { fromRaw, isWithin, toRaw, type RawPath } from "@/server/workspace/paths";
import { rootsFor } from "@/server/workspace/roots";
import { findSubject, type Subject, type SubjectRequest } from "./attest-subject";
import { hiddenSourcesOf, storeHidden } from "./hidden";
import { requireInputsIn } from "./local-paths";
import { admitParameters } from "./parameters";
import { judgeIdOf } from "./pin-models";
import { nameOf } from "./start";

export interface AttestRequest extends SubjectRequest {
  organisationId: string;
  projectId: string;
  author: Actor;
  /** The operator's BELAY_SECRET_* values, by name. */
  secrets?: Record<string, string> | undefined;
  parameters?: Record<string, unknown> | undefined;
}

export interface Attestation {
  runId: string;
  /** `chosen` says how, such as "the merge base with main, the remote's default branch". */
  base: { commit: string; chosen: string };
  /** About the contract that was used, a line each. */
  warnings: string[];
}

/** Queues a run that only verifies work done elsewhere. Bad input is refused before any run exists. */
export async function startAttestation(
  settings: Settings,
  journal: Journal,
  request: AttestRequest,
): Promise<Attestation> {
  const scratch = await mkdtemp(join(ensureHomeFolder(settings, "scratch"), "attest-"));
  try {
    return await pinAndQueue(settings, journal, request, scratch);
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    const fix = "Check its permissions, and that it is not a partial or damaged clone.";
    throw new BelayError("bad_input", `Git cannot read the repository (${error.reason}). ${fix}`);
  } finally {
    await removeFolder(scratch);
  }
}

async function pinAndQueue(
  settings: Settings,
  journal: Journal,
  request: AttestRequest,
  scratch: string,
): Promise<Attestation> {
  const { organisationId, projectId, author, file, ref } = request;
  const { blobs } = journal;
  const { sealedSecrets, refuseSecretsIn } = await admit({ settings, database: journal.database, projectId }, request);
  const roots = await rootsFor(settings, author);
  const subject = await findSubject(request, scratch, { way: settings, roots });
  const { contract, contractText, inputs, span, subfolder } = subject;
  refuseSecretsIn("The contract", [contractText, contract]);
  const parameters = admitParameters(contract.parameters, request.parameters, refuseSecretsIn);
  const registered = await registeredDeclarations(journal.database, projectId);
  refuseToolHosts("workspace.network", contract.workspace.network, registered, settings.allowHosts);
  const directory = file && dirname(file);

  const id = judgeIdOf(contract, contract.agent.model ?? settings.defaultModel);
  const sources = hiddenSourcesOf(contract, directory);
  await requireInputsIn(roots, { directory, hidden: sources, models: [id] });
  const judge = id ? await inputs.judge({ id, directory, settings, blobs, scratch }) : undefined;
  const hidden = await storeHidden(sources, (source) => inputs.hidden(source, settings.home), blobs);
  const secret = [...sources.map(({ source }) => source), ...(file && hidden.length > 0 ? [file] : [])];

  const { repository, remote } = span.history;
  const folder = repository && join(repository.top, fromRaw(subfolder));
  const home = await realpath(settings.home);
  const excluded = folder && isWithin(home, folder) ? [toRaw(relative(folder, home))] : [];
  const work = await captureWork(span, { subfolder, withheld: await withheldOf(subject, secret), excluded, blobs });
  const base: Base = {
    kind: folder ? "repository" : "url",
    source: folder ?? remote?.name ?? null,
    ...work.base,
    notes: [...inputs.notes, ...work.base.notes],
  };

  const policy = await savedPolicy(journal, request);
  const unapproved = [...new Set(pathsOf(work.changes))].filter(
    (path) => pathHold({ contract, policy }, path) !== "none",
  );
  const deleted = work.changes.filter(({ change }) => change === "deleted").length;
  const attested = { ref, commit: span.work, checkpoints: work.checkpoints, unapproved, deleted };
  const facts = {
    name: nameOf(contract),
    contract,
    author,
    parameters,
    base,
    model: null,
    judge,
    hidden,
    attested,
    harness: HARNESS_VERSION,
  };
  const runId = await createRun(journal, {
    organisationId,
    projectId,
    contractText,
    directory,
    idempotencyKey: undefined,
    sealedSecrets,
    facts,
  });
  const warnings = reportOn(contractText).warnings.map((warning) =>
    formatProblem(file ?? "contract", { ...warning, message: `warning: ${warning.message}` }),
  );
  return { runId, base: { commit: span.base, chosen: span.chosen }, warnings };
}

async function withheldOf({ inputs, span, subfolder }: Subject, secret: string[]): Promise<RawPath[]> {
  // The contract may lie in another checkout of the repository that it names.
  const checkouts = inputs.span !== span && inputs.span.work === span.work ? [span, inputs.span] : [span];
  const withheld: RawPath[] = [];
  for (const checkout of checkouts) {
    const top = checkout.history.repository?.top;
    if (top === undefined) continue;
    const real = await Promise.all(secret.map(async (path) => (await provenanceOf(path, checkout)).absolute));
    withheld.push(...withheldWithin(join(top, fromRaw(subfolder)), [...secret, ...real]));
  }
  return [...new Set(withheld)];
}
