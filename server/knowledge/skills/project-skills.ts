import { plainText } from "@/server/base/decode";
import { BelayError } from "@/server/base/errors";
import { suggest } from "@/server/contract/nearest";
import { audited } from "@/server/database/audit";
import { MAX_SKILLS, parseSkill, problemOfBundle, SKILL_FILE, type SkillFile } from "@/server/project/skill";
import { insertVersion, requireBase, type Library } from "../library";

export interface SkillSummary {
  name: string;
  version: number;
  description: string;
  savedBy: string;
  savedAt: string;
}

export interface StoredSkill extends SkillSummary {
  /** Its SKILL.md. */
  text: string;
  files: SkillFile[];
}

const NEWEST = `
  SELECT DISTINCT ON (name) name, version, description, saved_by AS "savedBy", saved_at AS "savedAt"
  FROM skill_versions WHERE project_id = $1 ORDER BY name, version DESC`;

export async function projectSkills({ database, projectId }: Library): Promise<SkillSummary[]> {
  const { rows } = await database.pool.query<Omit<SkillSummary, "savedAt"> & { savedAt: Date }>(NEWEST, [projectId]);
  return rows.map((row) => ({ ...row, savedAt: row.savedAt.toISOString() }));
}

/** Without a `version`, the newest. */
export async function findSkill(library: Library, name: string, version?: number): Promise<StoredSkill | undefined> {
  const row = await library.database.prisma.skillVersion.findFirst({
    where: { projectId: library.projectId, name, version },
    omit: { projectId: true },
    orderBy: { version: "desc" },
  });
  return row ? { ...row, files: JSON.parse(row.files) as SkillFile[], savedAt: row.savedAt.toISOString() } : undefined;
}

export async function getSkill(library: Library, name: string, version?: number): Promise<StoredSkill> {
  const found = await findSkill(library, name, version);
  if (found) return found;
  const all = await projectSkills(library);
  const newest = all.find((skill) => skill.name === name);
  if (newest) throw new BelayError("not_found", `${name} has no version ${version}. Its newest is ${newest.version}.`);
  const names = all.map((skill) => skill.name);
  const hint = names.length > 0 ? suggest(name, names) : "It has no skills.";
  throw new BelayError("not_found", `The project has no skill ${JSON.stringify(name)}. ${hint}`);
}

interface Written {
  text: string;
  /** Undefined keeps those of the newest version. */
  files?: SkillFile[] | undefined;
  folder?: string | undefined;
  basedOn?: number | undefined;
}

export async function saveSkill(
  library: Library,
  written: Written,
  by: string,
): Promise<{ name: string; version: number; changed: boolean; warnings: string[] }> {
  const text = plainText(written.text);
  const parsed = parseSkill(text, written.folder);
  if (!parsed.ok) throw new BelayError("bad_input", `${SKILL_FILE} ${parsed.problem}.`);
  const { name, description, isManual } = parsed.skill;
  if (isManual) {
    const problem = `${SKILL_FILE} sets disable-model-invocation, and only agents use a project's skills.`;
    throw new BelayError("bad_input", `${problem} Remove that line.`);
  }
  const newest = await findSkill(library, name);
  requireBase(name, newest?.version, written.basedOn);
  if (!newest && (await projectSkills(library)).length >= MAX_SKILLS) {
    throw new BelayError("bad_input", `A project holds at most ${MAX_SKILLS} skills. Remove some first.`);
  }
  const bundle = (written.files ?? newest?.files ?? []).toSorted((a, b) => (a.path < b.path ? -1 : 1));
  const problem = problemOfBundle(text, bundle);
  if (problem) throw new BelayError("bad_input", problem);

  const files = JSON.stringify(bundle);
  const warnings = parsed.flaws.map((flaw) => `${SKILL_FILE} ${flaw}.`);
  if (newest?.text === text && JSON.stringify(newest.files) === files) {
    return { name, version: newest.version, changed: false, warnings };
  }
  const version = (newest?.version ?? 0) + 1;
  const data = { projectId: library.projectId, name, version, description, text, files, savedBy: by };
  await insertVersion(library, data, (tx) => tx.skillVersion.createMany({ data, skipDuplicates: true }));
  return { name, version, changed: true, warnings };
}

export async function removeSkill(library: Library, name: string): Promise<void> {
  await getSkill(library, name);
  const where = { projectId: library.projectId, name };
  await audited(library.database, { target: name }, (tx) => tx.skillVersion.deleteMany({ where }));
}
