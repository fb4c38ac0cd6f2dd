import { BelayError } from "@/server/base/errors";
import { suggest } from "@/server/contract/nearest";
import { audited } from "@/server/database/audit";
import type { Database } from "@/server/database/connect";
import type { DocumentVersion as Row } from "@/server/database/generated/client";
import { MAX_DOCUMENTS, type DocumentStatus, type WrittenDocument } from "@/server/project/document";
import type { ListedDocument } from "@/server/run/knowledge";
import { insertVersion, requireBase, type Library } from "./library";

export interface DocumentVersion {
  name: string;
  version: number;
  title: string;
  owner: string;
  /** As of now: a version that a later one has replaced is superseded, whatever it was saved as. */
  status: DocumentStatus;
  /** The document that took this one's place. */
  supersededBy: string | null;
  savedBy: string;
  savedAt: string;
}

export interface DocumentSummary extends DocumentVersion {
  /** The version that agents get, which a newer draft leaves in place. */
  currentVersion: number | null;
}

export interface Document extends DocumentSummary {
  body: string;
  /** Newest first. */
  versions: DocumentVersion[];
}

const CURRENT = `
  SELECT name, title, owner, version, saved_at FROM (
    SELECT DISTINCT ON (name) name, title, owner, version, saved_at, status FROM document_versions
    WHERE project_id = $1 AND status <> 'draft' ORDER BY name, version DESC
  ) published WHERE status = 'current' ORDER BY name`;

/** The only documents that an agent is ever offered. */
export async function currentDocuments({ pool }: Database, projectId: string): Promise<ListedDocument[]> {
  type Listed = Pick<Row, "name" | "title" | "owner" | "version"> & { saved_at: Date };
  const { rows } = await pool.query<Listed>(CURRENT, [projectId]);
  return rows.map(({ name, title, owner, version, saved_at }) => ({
    name,
    title,
    ownedBy: owner,
    version,
    savedAt: saved_at.toISOString(),
  }));
}

/** The newest version of each. */
export async function listDocuments(library: Library): Promise<DocumentSummary[]> {
  return [...(await histories(library)).values()].map((versions) => summaryOf(versions[0]!, versions));
}

/** Without a `version`: the current one, or the newest when none is current. */
export async function getDocument(library: Library, name: string, version?: number): Promise<Document> {
  const versions = await historyOf(library, name);
  const chosen =
    version === undefined
      ? (versions.find(({ status }) => status === "current") ?? versions[0])
      : versions.find((each) => each.version === version);
  const where = { projectId: library.projectId, name, version: chosen?.version ?? 0 };
  const row = await library.database.prisma.documentVersion.findFirst({ where, select: { body: true } });
  if (chosen && row) return { ...summaryOf(chosen, versions), body: row.body, versions };
  throw new BelayError("not_found", `${name} has no version ${version}. Its newest is ${versions[0]?.version}.`);
}

/** What is not given stays as the newest version has it, so an edit never revives a superseded document unasked. */
export async function saveDocument(
  library: Library,
  written: WrittenDocument,
  { by, basedOn }: { by: string; basedOn?: number | undefined },
): Promise<DocumentSummary & { changed: boolean }> {
  const { name, body } = written;
  const all = await histories(library);
  const newest = all.get(name)?.[0];
  requireBase(name, newest?.version, basedOn);
  if (!newest && all.size >= MAX_DOCUMENTS) {
    throw new BelayError("bad_input", `A project holds at most ${MAX_DOCUMENTS} documents. Remove some first.`);
  }
  const status = written.status ?? newest?.status ?? "current";
  const fields = {
    title: written.title ?? newest?.title ?? name,
    owner: written.owner ?? newest?.owner ?? by,
    status,
    supersededBy: status === "superseded" ? (written.supersededBy ?? newest?.supersededBy ?? null) : null,
    body,
  };
  const before = newest && (await getDocument(library, name, newest.version));
  const changed = Object.entries(fields).some(([key, value]) => before?.[key as keyof typeof fields] !== value);
  if (changed) {
    const data = { projectId: library.projectId, name, version: (newest?.version ?? 0) + 1, ...fields, savedBy: by };
    await insertVersion(library, data, (tx) => tx.documentVersion.createMany({ data, skipDuplicates: true }));
  }
  const versions = await historyOf(library, name);
  return { ...summaryOf(versions[0]!, versions), changed };
}

export async function supersedeDocument(
  library: Library,
  { name, successor, by }: { name: string; successor?: string | undefined; by: string },
): Promise<DocumentSummary> {
  const { body, title, owner, versions } = await getDocument(library, name);
  if (successor === name) throw new BelayError("bad_input", `${name} cannot supersede itself. Save a new version.`);
  if (successor !== undefined && (await getDocument(library, successor)).currentVersion === null) {
    throw new BelayError("bad_input", `${successor} is not current, so it cannot take the place of ${name}.`);
  }
  const written = { name, body, title, owner, status: "superseded", supersededBy: successor } as const;
  const { changed: _, ...saved } = await saveDocument(library, written, { by, basedOn: versions[0]?.version });
  return saved;
}

export async function removeDocument(library: Library, name: string): Promise<void> {
  await historyOf(library, name);
  const where = { projectId: library.projectId, name };
  await audited(library.database, { target: name }, (tx) => tx.documentVersion.deleteMany({ where }));
}

async function historyOf(library: Library, name: string): Promise<DocumentVersion[]> {
  const versions = (await histories(library, name)).get(name);
  if (versions) return versions;
  const names = [...(await histories(library)).keys()];
  const hint = names.length > 0 ? suggest(name, names) : "It has no documents.";
  throw new BelayError("not_found", `The project has no document ${JSON.stringify(name)}. ${hint}`);
}

/** By name, each newest first. */
async function histories({ database, projectId }: Library, only?: string): Promise<Map<string, DocumentVersion[]>> {
  const rows = await database.prisma.documentVersion.findMany({
    where: { projectId, name: only },
    omit: { body: true, projectId: true },
    orderBy: [{ name: "asc" }, { version: "desc" }],
  });
  const byName = new Map<string, DocumentVersion[]>();
  const published = new Set<string>();
  for (const row of rows) {
    const later = byName.get(row.name) ?? [];
    const isReplaced = row.status === "draft" ? later.length > 0 : published.has(row.name);
    if (row.status !== "draft") published.add(row.name);
    const status = isReplaced ? "superseded" : (row.status as DocumentStatus);
    later.push({ ...row, status, savedAt: row.savedAt.toISOString() });
    byName.set(row.name, later);
  }
  return byName;
}

function summaryOf(version: DocumentVersion, versions: DocumentVersion[]): DocumentSummary {
  return { ...version, currentVersion: versions.find(({ status }) => status === "current")?.version ?? null };
}
