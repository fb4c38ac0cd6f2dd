import { readdir, stat } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { BelayError } from "@/server/base/errors";
import { oneLine, visible } from "@/server/base/visible";
import { MAX_SKILL_BYTES, parseSkill, problemOfBundle, SKILL_FILE, type SkillFile } from "@/server/project/skill";
import { withConnection } from "../connect";
import { unreadable } from "../contract-file";
import { EXIT } from "../exit";
import { isStdin } from "../file-start";
import { print, printJson, table, tell, type JsonOption } from "../output";
import type { ProjectOption } from "../project-option";
import { readBytes, readProse } from "../written-file";

type Options = JsonOption & ProjectOption;

/** Dot files are left out with the litter, because that is where credentials are kept. */
const NOT_BUNDLED = /^(\..*|node_modules|__pycache__|Thumbs\.db)$/;

export async function list({ json, project }: Options): Promise<number> {
  const { items } = await withConnection(({ api }) => api.skills.list.query({ project }));
  const rows = items.map(({ name, version, description }) => [name, String(version), oneLine(description, 100)]);
  if (json) printJson(items);
  else if (items.length > 0) print(table([["SKILL", "VERSION", "DESCRIPTION"], ...rows]));
  else
    tell('The project has no skills. Add one with "belay skills add FOLDER". "belay map" lists those of a repository.');
  return EXIT.ok;
}

export async function show(name: string, { json, project, at }: Options & { at?: number }): Promise<number> {
  const skill = await withConnection(({ api }) => api.skills.get.query({ name, version: at, project }));
  if (json) printJson(skill);
  else {
    const files = skill.files.map(({ path }) => oneLine(path)).join(", ");
    tell(`Version ${skill.version} of ${skill.name}${files && `, with ${files}`}.`);
    print(visible(skill.text.trimEnd()));
  }
  return EXIT.ok;
}

export async function add(path: string, { json, project }: Options): Promise<number> {
  const written = await readSkill(path);
  const saved = await withConnection(({ api }) => api.skills.save.mutate({ ...written, project }));
  for (const warning of saved.warnings) tell(visible(`warning: ${warning}`));
  if (json) printJson(saved);
  else print(`${saved.changed ? "Saved" : "Nothing changed in"} version ${saved.version} of ${saved.name}.`);
  return EXIT.ok;
}

export async function remove(name: string, { json, project }: Options): Promise<number> {
  const removed = await withConnection(({ api }) => api.skills.remove.mutate({ name, project }));
  if (json) printJson(removed);
  else print(`Removed ${removed.name}.`);
  return EXIT.ok;
}

async function readSkill(path: string): Promise<{ text: string; folder?: string; files?: SkillFile[] }> {
  const stats = isStdin(path)
    ? undefined
    : await stat(path).catch((error: unknown) => Promise.reject(unreadable(path, error)));
  const main = stats?.isDirectory() ? (await readdir(path)).find(isSkillFile) : "";
  if (main === undefined)
    throw new BelayError("bad_input", `${path} has no ${SKILL_FILE}. Name the folder of one skill.`);
  const file = join(path, main);
  const text = await readProse(file, MAX_SKILL_BYTES);
  const folder = main ? basename(dirname(resolve(file))) : undefined;
  const parsed = parseSkill(text, folder);
  if (!parsed.ok) throw new BelayError("bad_input", `${file} ${parsed.problem}.`);
  if (folder === undefined) return { text };

  const files: SkillFile[] = [];
  const collect = async (parent: string): Promise<void> => {
    for (const entry of await readdir(join(path, parent), { withFileTypes: true })) {
      const inner = parent ? `${parent}/${entry.name}` : entry.name;
      if (inner === main) continue;
      if (NOT_BUNDLED.test(entry.name) || !(entry.isFile() || entry.isDirectory())) {
        tell(visible(`warning: ${inner} is left out. Dot files, caches and links are not bundled.`));
      } else if (entry.isDirectory()) await collect(inner);
      else {
        const base64 = (await readBytes(join(path, inner), MAX_SKILL_BYTES)).toString("base64");
        files.push({ path: inner, base64, executable: ((await stat(join(path, inner))).mode & 0o100) !== 0 });
        const problem = problemOfBundle(text, files);
        if (problem) throw new BelayError("bad_input", problem);
      }
    }
  };
  await collect("");
  return { text, folder, files };
}

function isSkillFile(name: string): boolean {
  return name.toLowerCase() === SKILL_FILE.toLowerCase();
}
