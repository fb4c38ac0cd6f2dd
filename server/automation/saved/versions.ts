import { sha256 } from "@/server/base/digest";
import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { audited } from "@/server/database/audit";
import type { Database } from "@/server/database/connect";
import type { WorkflowVersion } from "@/server/database/generated/client";

export interface SavedWorkflow {
  name: string;
  version: number;
  digest: string;
  text: string;
  /** The folder that its relative paths start from. */
  directory: string | null;
  /** The text of each file that a stage names as its contract, as it was at the save. */
  stageFiles: Record<string, string>;
  savedBy: string;
  savedAt: string;
}

export interface NewVersion {
  projectId: string;
  name: string;
  text: string;
  directory?: string | null | undefined;
  stageFiles?: Record<string, string>;
  /** The version that the text was edited from, 0 for none. The save is refused when that is no longer the newest. */
  basedOn?: number | undefined;
  savedBy: string;
}

/** With no `version`, the newest. */
export async function findWorkflow(
  { prisma }: Database,
  projectId: string,
  name: string,
  version?: number,
): Promise<SavedWorkflow> {
  const where = { projectId, name, version };
  const row = await prisma.workflowVersion.findFirst({ where, orderBy: { version: "desc" } });
  if (row) return savedOf(row);
  const what = `${version === undefined ? "" : `version ${version} of a `}workflow named "${oneLine(name, 100)}"`;
  throw new BelayError("not_found", `This project has no ${what}. "belay workflow list" shows those that it has.`);
}

/** Stores text that has been checked. An older text becomes a new version, so that it is the newest again. */
export function saveWorkflow(
  database: Database,
  { projectId, name, text, directory, stageFiles = {}, basedOn, savedBy }: NewVersion,
): Promise<{ name: string; version: number; isNew: boolean }> {
  return audited(
    database,
    ({ version }) => ({ target: name, version }),
    async (tx) => {
      await tx.$executeRaw`SELECT 1 FROM projects WHERE id = ${projectId} FOR NO KEY UPDATE`;
      const newest = await tx.workflowVersion.findFirst({ where: { projectId, name }, orderBy: { version: "desc" } });
      const data = {
        digest: sha256(text),
        stageFiles: JSON.stringify(stageFiles),
        directory: directory ?? null,
      };
      if (
        newest?.digest === data.digest &&
        newest.directory === data.directory &&
        newest.stageFiles === data.stageFiles
      ) {
        return { name, version: newest.version, isNew: false };
      }
      if (newest && basedOn !== undefined && basedOn !== newest.version) throw overtaken(newest, basedOn);
      const version = (newest?.version ?? 0) + 1;
      await tx.workflowVersion.create({ data: { ...data, projectId, name, version, text, savedBy } });
      return { name, version, isNew: true };
    },
  );
}

function overtaken({ name, version, savedBy }: WorkflowVersion, basedOn: number): BelayError {
  const cause =
    basedOn === 0
      ? `This project already has a workflow named "${name}". Choose another name, or edit that one.`
      : `${oneLine(savedBy, 100)} saved version ${version} of "${name}" after the version that you edited. Read it, then save on top of it.`;
  return new BelayError("conflict", cause);
}

function savedOf({ projectId: _project, stageFiles, savedAt, ...row }: WorkflowVersion): SavedWorkflow {
  return { ...row, stageFiles: JSON.parse(stageFiles) as SavedWorkflow["stageFiles"], savedAt: savedAt.toISOString() };
}
