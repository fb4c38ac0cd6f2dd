import { BelayError } from "@/server/base/errors";
import { MAX_PROBLEMS } from "@/server/contract/findings";
import { audit } from "@/server/database/audit";
import type { Prisma } from "@/server/database/generated/client";
import type { Component } from "@/server/harness/components";
import {
  digestOf,
  manifestOf,
  problemLine,
  textOf,
  withoutComponents,
  type HarnessProblem,
} from "@/server/harness/files";
import { validateHarness, type FileEdit, type Validated } from "@/server/harness/validate";
import { harnessFiles, type Harnesses } from "@/server/journal/harness";
import type { Settings } from "@/server/machine/settings";
import { teachCurrent } from "@/server/secrets/known";
import { secretIn } from "@/server/secrets/redaction/data";
import { Redactor } from "@/server/secrets/redaction/redactor";

export interface Editing extends Harnesses {
  settings: Settings;
}

export interface Change {
  /** The version that was edited. */
  parent: number;
  edits: FileEdit[];
  /** Components that are dropped from it before the edits. */
  without?: Component[] | undefined;
}

export interface Saving extends Change {
  message: string;
  by: string;
  /** Leaves the current version as it is. Otherwise `parent` must be the current one, and the new one takes over. */
  draft?: boolean | undefined;
}

export interface Saved {
  version: number;
  digest: string;
  /** False when the files are the parent's, which is then `version`. */
  changed: boolean;
  current: number;
  warnings: HarnessProblem[];
}

/** `validateHarness`, and what only the database knows: the values of the project's secrets. It stores nothing. */
export async function checkHarness(editing: Editing, { parent, edits, without = [] }: Change): Promise<Validated> {
  const redactor = new Redactor();
  await teachCurrent(redactor, editing);
  // First, since any other problem may quote the text.
  const secrets = edits.flatMap(({ path, bytes }): HarnessProblem[] => {
    const name = bytes && secretIn(redactor, [path, Buffer.from(bytes).toString(), textOf({ bytes })]);
    return name
      ? [{ path: redactor.redact(path), reason: `This holds the value of the secret ${name}. Remove it.` }]
      : [];
  });
  if (secrets.length > 0) return { ok: false, problems: secrets };
  return validateHarness(withoutComponents(await harnessFiles(editing, parent), without), edits);
}

export async function saveHarness(
  editing: Editing,
  saving: Saving,
  /** Writes what must exist exactly when the change does. */
  alongside?: (tx: Prisma.TransactionClient, version: number) => Promise<void>,
): Promise<Saved> {
  const { database, projectId } = editing;
  const { parent, message, by, draft } = saving;
  const checked = await checkHarness(editing, saving);
  if (!checked.ok) {
    throw new BelayError("bad_input", checked.problems.slice(0, MAX_PROBLEMS).map(problemLine).join("\n"));
  }
  const { files, definition, warnings } = checked;
  const manifest = manifestOf(files);
  const digest = digestOf(manifest);
  return database.prisma.$transaction(async (tx) => {
    const current = await lockCurrent(tx, projectId, draft ? undefined : parent);
    const before = await tx.harnessVersion.findFirst({
      where: { projectId, number: parent },
      select: { digest: true },
    });
    if (digest === (before?.digest ?? digestOf([])))
      return { version: parent, digest, changed: false, current, warnings };

    // The same change of the same version is the same version, so a repeated proposal or ablation keeps its results.
    const twin = await tx.harnessVersion.findFirst({ where: { projectId, parent, digest }, select: { number: true } });
    const version = twin?.number ?? (await tx.harnessVersion.count({ where: { projectId } })) + 1;
    if (!twin) {
      // Both lists are in the order of the paths.
      const contents = files.map(({ bytes }, at) => ({
        projectId,
        digest: manifest[at]!.digest,
        bytes: new Uint8Array(bytes),
      }));
      await tx.harnessContent.createMany({ data: contents, skipDuplicates: true });
      const texts = { manifest: JSON.stringify(manifest), definition: JSON.stringify(definition) };
      await tx.harnessVersion.create({
        data: { projectId, number: version, parent, digest, ...texts, message, savedBy: by },
      });
    }
    if (!draft) await addSwitch(tx, { projectId, previous: current, version, switchedBy: by, reason: twin && message });
    await alongside?.(tx, version);
    await audit(database, tx, { target: "harness", version, parent, draft: draft === true });
    return { version, digest, changed: true, current: draft ? current : version, warnings };
  });
}

export interface Switching {
  version: number;
  /** The current version as the caller saw it. */
  from?: number | undefined;
  by: string;
  reason?: string | undefined;
}

/** Makes a version that exists the current one: a rollback, or the promotion of a draft. */
export function switchHarness(
  { database, projectId }: Harnesses,
  { version, from, by, reason }: Switching,
): Promise<{ current: number; previous: number }> {
  return database.prisma.$transaction(async (tx) => {
    const previous = await lockCurrent(tx, projectId, from);
    if (previous !== version) await addSwitch(tx, { projectId, previous, version, switchedBy: by, reason });
    await audit(database, tx, { target: "harness", version, previous });
    return { current: version, previous };
  });
}

/** One change at a time in a project. Gives the current version, which must be `expected` if that is given. */
export async function lockCurrent(tx: Prisma.TransactionClient, projectId: string, expected?: number): Promise<number> {
  await tx.$executeRaw`SELECT 1 FROM projects WHERE id = ${projectId} FOR NO KEY UPDATE`;
  const last = await tx.harnessSwitch.findFirst({ where: { projectId }, orderBy: { number: "desc" } });
  const current = last?.version ?? 0;
  if (expected === undefined || expected === current) return current;
  const who = last ? `${last.switchedBy} has made version ${current} current` : "Version 0 is current";
  throw new BelayError(
    "conflict",
    `${who}, and this change is based on version ${expected}. Look at the diff between them, and make it on version ${current}.`,
  );
}

/** Under `lockCurrent`. */
export async function addSwitch(
  tx: Prisma.TransactionClient,
  data: Omit<Prisma.HarnessSwitchCreateInput, "number">,
): Promise<void> {
  const number = (await tx.harnessSwitch.count({ where: { projectId: data.projectId } })) + 1;
  await tx.harnessSwitch.create({ data: { ...data, number } });
}
