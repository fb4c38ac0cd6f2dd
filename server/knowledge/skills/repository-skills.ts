import { nameOf } from "@/server/base/text-tree";
import { MAX_SKILLS, parseSkill, SKILL_FILE, type ParsedSkill } from "@/server/project/skill";
import type { ListedSkill } from "@/server/run/knowledge";
import { isTree } from "@/server/workspace/git/tree";
import type { Repository } from "../repository";

/** Where two have a skill of one name, the earlier wins. */
const HOMES = [".agents", ".claude", ".github", ".codex", ".cursor", ".gemini", ".opencode"]
  .map((tool) => `${tool}/skills`)
  .concat("skills");

export async function repositorySkills(repository: Repository, warnings: string[]): Promise<ListedSkill[]> {
  const folders = await skillFolders(repository, warnings);
  if (folders.length > MAX_SKILLS)
    warnings.push(`The repository has ${folders.length} skills. Only the first ${MAX_SKILLS} count.`);
  const parsed = await Promise.all(folders.slice(0, MAX_SKILLS).map((folder) => readSkill(repository, folder)));
  const skills: ListedSkill[] = [];
  for (const [index, result] of parsed.entries()) {
    const folder = folders[index]!;
    const file = `${folder}/${SKILL_FILE}`;
    if (!result.ok) {
      warnings.push(`${file} ${result.problem}, so the skill is left out.`);
      continue;
    }
    const { name, description, isManual } = result.skill;
    const winner = skills.find((skill) => skill.name === name);
    warnings.push(...result.flaws.map((flaw) => `${file} ${flaw}.`));
    if (winner) warnings.push(`The skill ${name} in ${winner.folder} is used in place of the one in ${folder}.`);
    else if (!isManual) skills.push({ name, description, folder });
  }
  return skills;
}

export async function readSkill(repository: Repository, folder: string): Promise<ParsedSkill> {
  const path = await repository.resolve(`${folder}/${skillFileIn(repository, folder) ?? SKILL_FILE}`);
  if (path === undefined) return { ok: false, problem: "is missing" };
  const read = await repository.text(path);
  if (!read.ok) return read;
  const parsed = parseSkill(read.text, nameOf(folder));
  return parsed.ok && read.flaw ? { ...parsed, flaws: [read.flaw, ...parsed.flaws] } : parsed;
}

/** Tools' folders often link to each other, so a skill is known by where it really lies. */
async function skillFolders(repository: Repository, warnings: string[]): Promise<string[]> {
  const folders = new Set<string>();
  const search = async (parent: string, mayGroup: boolean): Promise<void> => {
    const paths = repository.namesIn(parent).map((name) => `${parent}/${name}`);
    for (const [index, folder] of (await Promise.all(paths.map((path) => repository.resolve(path)))).entries()) {
      if (!repository.maySee(parent, "folder")) return;
      if (folder === undefined)
        warnings.push(`${paths[index]} is a link to nothing in the repository, so it is left out.`);
      else if (folder === "" || !isTree(repository.entry(folder))) continue;
      else if (skillFileIn(repository, folder)) folders.add(folder);
      else if (mayGroup) await search(folder, false);
    }
  };
  for (const home of new Set(await Promise.all(HOMES.map((path) => repository.resolve(path))))) {
    if (home) await search(home, true);
  }
  return [...folders];
}

function skillFileIn(repository: Repository, folder: string): string | undefined {
  return repository.namesIn(folder).find((name) => name.toLowerCase() === SKILL_FILE.toLowerCase());
}
