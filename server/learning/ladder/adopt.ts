import { BelayError } from "@/server/base/errors";
import { newId } from "@/server/base/ids";
import { oneLine } from "@/server/base/visible";
import { audit, audited } from "@/server/database/audit";
import type { Database } from "@/server/database/connect";
import type { Prisma } from "@/server/database/generated/client";
import { savePolicy } from "@/server/journal/policies";
import { RUNS_BEFORE, STEP_WORDS } from "@/server/run/lessons";
import type { Acting } from "../evals/terms";
import { saveHarness } from "../harness/save";
import { evidenceOf, titleOf } from "./evidence";
import type { Change } from "./lessons";
import type { Before } from "./outcome";
import { pastRuns, type PastRun } from "./past-runs";
import { prepare, requireRoom, type Adopting } from "./prepare";
import { contractsWith, countOf } from "./recurrence";

const MESSAGE_CHARACTERS = 200;

/** Makes the step's change and its row in one transaction. Any step may be adopted, offered or not. */
export async function adopt(acting: Acting, adopting: Adopting): Promise<{ id: string; change: Change }> {
  const { settings, journal, organisationId, projectId, author } = acting;
  const { database } = journal;
  const { patternKey, step, text } = adopting;
  const title = titleOf(await evidenceOf(acting, patternKey));
  const prepared = await prepare(acting, adopting);
  const named = prepared.kind === "checks" ? prepared.contracts : null;
  const before = JSON.stringify(beforeOf(patternKey, await pastRuns(acting), named));

  const id = newId("lsn");
  const record = async (tx: Prisma.TransactionClient, change: Change): Promise<void> => {
    // Rules add up. Any other step takes the place of its earlier adoption.
    if (step !== "policy") {
      const where = { projectId, patternKey, step, withdrawnAt: null };
      await tx.lesson.updateMany({ where, data: { withdrawnAt: new Date() } });
    }
    const about = { patternKey, title, step, text, before, adoptedBy: author.name };
    await tx.lesson.create({ data: { id, organisationId, projectId, ...about, change: JSON.stringify(change) } });
    await audit(database, tx, { target: id, step, version: "version" in change ? change.version : undefined });
  };

  switch (prepared.kind) {
    case "harness": {
      const { kind, parent, path, edits } = prepared;
      const message = oneLine(`${STEP_WORDS[step].title}: ${title}`, MESSAGE_CHARACTERS);
      const { version, changed } = await saveHarness(
        { settings, database, projectId },
        { parent, edits, message, by: author.name },
        (tx, saved) => record(tx, { kind, version: saved, path }),
      );
      if (!changed) throw new BelayError("conflict", `The harness has this ${step} already, so nothing changed.`);
      return { id, change: { kind, version, path } };
    }
    case "checks":
      await database.prisma.$transaction(async (tx) => {
        await tx.$executeRaw`SELECT 1 FROM projects WHERE id = ${projectId} FOR NO KEY UPDATE`;
        await requireRoom(tx, projectId, patternKey, prepared);
        await record(tx, prepared);
      });
      return { id, change: prepared };
    case "policy": {
      const { kind, basedOn, rules, replay } = prepared;
      const change = { kind, version: basedOn + 1, rules, replay: replay.totals };
      const edit = { basedOn, policy: prepared.policy, text: prepared.text, savedBy: author.name };
      await savePolicy(journal, { level: "project", id: projectId }, edit, (tx) => record(tx, change));
      return { id, change };
    }
  }
}

/** Over the same contracts as the rate after: those that a check names, or else those that the failure keeps to. */
function beforeOf(patternKey: string, all: PastRun[], named: string[] | null): Before {
  const contracts = named ? undefined : contractsWith(patternKey, all.slice(0, RUNS_BEFORE));
  const runs = all.filter(({ name }) => (named ?? contracts)?.includes(name) ?? true);
  return { ...countOf(patternKey, runs.slice(0, RUNS_BEFORE), all), contracts };
}

/** Later runs no longer get the check. Those that have begun keep it. */
export async function withdraw(database: Database, id: string): Promise<void> {
  const row = await database.prisma.lesson.findFirst({ where: { id } });
  if (!row) throw new BelayError("not_found", `There is no lesson "${oneLine(id)}". "belay lessons" lists them.`);
  if (row.step !== "check") {
    const fix = row.step === "policy" ? "Remove its rules from the policy." : "Remove its file from the harness.";
    throw new BelayError("conflict", `Only a check is withdrawn. ${fix}`);
  }
  if (database.action) database.action.projectId = row.projectId;
  await audited(database, { target: id }, async (tx) => {
    const { count } = await tx.lesson.updateMany({
      where: { id, withdrawnAt: null },
      data: { withdrawnAt: new Date() },
    });
    if (count === 0) throw new BelayError("conflict", `${id} is no longer in force, so nothing changed.`);
  });
}

export async function dismiss({ journal, organisationId, projectId }: Acting, patternKey: string): Promise<void> {
  const dismissedAt = new Date();
  await audited(journal.database, { target: patternKey }, (tx) =>
    tx.lessonDismissal.upsert({
      where: { projectId_patternKey: { projectId, patternKey } },
      create: { organisationId, projectId, patternKey, dismissedAt },
      update: { dismissedAt },
    }),
  );
}
