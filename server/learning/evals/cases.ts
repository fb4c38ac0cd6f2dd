import { sha256 } from "@/server/base/digest";
import { BelayError } from "@/server/base/errors";
import { newId } from "@/server/base/ids";
import { replaysOf } from "@/server/contract/candidates";
import { parseContract } from "@/server/contract/parse";
import { audited } from "@/server/database/audit";
import type { Database } from "@/server/database/connect";
import type { EvalCase, Prisma, Run } from "@/server/database/generated/client";
import { admitParameters } from "@/server/engine/parameters";
import { pinModel } from "@/server/engine/pin-models";
import { validContract } from "@/server/engine/start";
import { readFiles } from "@/server/engine/starting-files";
import { refuseChild } from "@/server/journal/family";
import { runAsOf } from "@/server/journal/history";
import { requireUnpruned } from "@/server/journal/pruned";
import { MAX_CASES, MAX_NAME_CHARACTERS, type CaseKind } from "@/server/run/evals";
import type { Split } from "@/server/run/trial";
import type { Upload } from "@/server/run/upload";
import { admit } from "@/server/secrets/admit";
import { rootsFor } from "@/server/workspace/roots";
import { splitOf } from "./splits";
import { blobsOfScripts, type Acting, type PinnedCase } from "./terms";

export interface CaseRequest {
  suite: string;
  name: string;
  contractText: string;
  directory?: string | undefined;
  upload?: Upload | undefined;
  kind?: CaseKind | undefined;
  split?: Split | undefined;
  parameters?: Record<string, unknown> | undefined;
  reference?: string | undefined;
}

export interface SavedCase {
  row: EvalCase;
  /** False when the suite had this very case already. */
  isNew: boolean;
}

type Draft = Pick<EvalCase, "name" | "kind" | "split"> & { pinned: PinnedCase; fromRunId?: string };

/** Stores a case with all its files. One of that name with other content is replaced, and keeps its split. */
export async function saveCase(acting: Acting, request: CaseRequest): Promise<SavedCase> {
  const { settings, journal, projectId, author } = acting;
  const { name, contractText, reference } = request;
  const { refuseSecretsIn } = await admit({ settings, database: journal.database, projectId }, { author });
  refuseSecretsIn("The case", [name, contractText, reference]);
  const contract = validContract(contractText, name);
  const parameters = admitParameters(contract.parameters, request.parameters, refuseSecretsIn);
  const roots = await rootsFor(settings, author);
  const pinning = { ...request, settings, blobs: journal.blobs, roots, author };
  const scripts = await Promise.all(replaysOf(contract).map((id) => pinModel(id, pinning)));
  const { base, hidden } = await readFiles(settings, journal, { ...request, projectId }, contract, roots);
  const pinned = { contractText, objective: contract.objective, base, hidden, scripts, parameters, reference };
  const kind = request.kind ?? (contract.acceptance.sentences.length > 0 ? "rubric" : "golden");

  return inSuite(acting, request.suite, async (tx, suiteId) => {
    const before = await tx.evalCase.findFirst({ where: { suiteId, name }, orderBy: { number: "desc" } });
    if (before?.fromRunId && !before.retiredAt) {
      const fix = `Give the new case another name, or remove that one with "belay evals remove ${before.id}".`;
      throw new BelayError("conflict", `The case "${name}" was made from ${before.fromRunId}. ${fix}`);
    }
    const split = request.split ?? before?.split ?? splitOf(name);
    const isSame = before?.digest === digestOf(pinned) && before.kind === kind && before.split === split;
    if (isSame && !before.retiredAt) return { row: before, isNew: false };
    await tx.evalCase.updateMany({ where: { suiteId, name, retiredAt: null }, data: { retiredAt: new Date() } });
    return { row: await insertCase(tx, acting, suiteId, { name, kind, split, pinned }), isNew: true };
  });
}

/** A case with the base, the contract, the hidden files and the parameters that the run began with. */
export async function caseFromRun(acting: Acting, row: Run, suite: string): Promise<SavedCase> {
  const { journal } = acting;
  refuseChild(row, "made a case");
  const run = await runAsOf(journal, row, 1);
  if (run.rollback) throw new BelayError("conflict", `${row.id} is a rollback, and has no work to try again.`);
  if (run.trial) {
    throw new BelayError("conflict", `${row.id} is a trial of the case "${run.trial.case}", which exists already.`);
  }
  const version = await journal.database.prisma.contractVersion.findUniqueOrThrow({
    where: { id: row.contractVersionId },
  });
  if (!parseContract(version.text).ok) {
    throw new BelayError("conflict", `${row.id} was not started from one contract, so it cannot be a case.`);
  }
  const models = [run, ...(run.contest?.entrants ?? [])].flatMap(({ model, fallback }) => [model, fallback]);
  const pinned: PinnedCase = {
    contractText: version.text,
    objective: run.contract.objective,
    base: run.base,
    hidden: run.hidden,
    scripts: [...models, run.judge].flatMap((facts) => (facts?.scripted ? facts : [])),
    model: run.model?.id,
    parameters: run.parameters,
  };

  return inSuite(acting, suite, async (tx, suiteId) => {
    // The case names the run's blobs without putting them.
    await requireUnpruned(tx, row.id, "no case can be made from it");
    const cases = await tx.evalCase.findMany({ where: { suiteId, retiredAt: null }, omit: { body: true } });
    const twin = cases.find(({ fromRunId, digest }) => fromRunId === row.id || digest === digestOf(pinned));
    if (twin) return { row: await tx.evalCase.findUniqueOrThrow({ where: { id: twin.id } }), isNew: false };
    const name = freeName(run.name, new Set(cases.map((each) => each.name)));
    // Its trace is among the project's runs, where a proposer may read it, so it cannot be held out.
    const draft = { name, kind: "regression", split: "held_in", pinned, fromRunId: row.id };
    return { row: await insertCase(tx, acting, suiteId, draft), isNew: true };
  });
}

/** Takes a case out of its suite. Evals that tried it keep their results. */
export async function removeCase(database: Database, { id, name }: EvalCase): Promise<void> {
  await audited(database, { target: id, case: name }, (tx) =>
    tx.evalCase.updateMany({ where: { id, retiredAt: null }, data: { retiredAt: new Date() } }),
  );
}

/** Makes the suite if it is new, and lets one change to it happen at a time. */
function inSuite(
  { journal, organisationId, projectId }: Acting,
  name: string,
  change: (tx: Prisma.TransactionClient, suiteId: string) => Promise<SavedCase>,
): Promise<SavedCase> {
  const subject = ({ row }: SavedCase): { target: string; suite: string } => ({ target: row.id, suite: name });
  return audited(journal.database, subject, async (tx) => {
    const [suite] = await tx.$queryRaw<{ id: string }[]>`
      INSERT INTO eval_suites (id, organisation_id, project_id, name)
      VALUES (${newId("sui")}, ${organisationId}, ${projectId}, ${name})
      ON CONFLICT (project_id, name) DO UPDATE SET organisation_id = eval_suites.organisation_id RETURNING id`;
    return change(tx, suite!.id);
  });
}

async function insertCase(
  tx: Prisma.TransactionClient,
  { organisationId, projectId }: Acting,
  suiteId: string,
  { pinned, ...draft }: Draft,
): Promise<EvalCase> {
  if ((await tx.evalCase.count({ where: { suiteId, retiredAt: null } })) >= MAX_CASES) {
    throw new BelayError("too_large", `A suite holds ${MAX_CASES} cases at most. Remove one, or use another suite.`);
  }
  const blobs = [...pinned.base.packs, ...pinned.hidden.map(({ blob }) => blob), ...blobsOfScripts(pinned.scripts)];
  const stored = { digest: digestOf(pinned), body: JSON.stringify(pinned), blobs: JSON.stringify(blobs) };
  return tx.evalCase.create({ data: { id: newId("cas"), organisationId, projectId, suiteId, ...draft, ...stored } });
}

/** The same files give the same digest, from whichever folder or machine they came. */
function digestOf({ contractText, base, hidden, scripts, model, parameters, reference }: PinnedCase): string {
  return sha256(JSON.stringify([contractText, base.tree, hidden, scripts, model, parameters, reference]));
}

function freeName(wanted: string, taken: Set<string>): string {
  let name = wanted;
  for (let nth = 2; taken.has(name); nth++) {
    name = `${Array.from(wanted)
      .slice(0, MAX_NAME_CHARACTERS - 4)
      .join("")} ${nth}`;
  }
  return name;
}
