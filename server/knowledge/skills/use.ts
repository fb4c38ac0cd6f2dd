import { boundText } from "@/server/base/bounded-text";
import { harnessFile, onShelf, skillFolder } from "@/server/base/shelf";
import { oneLine } from "@/server/base/visible";
import { outlastOutage } from "@/server/database/outlast";
import { plainPath } from "@/server/harness/components";
import { textOf } from "@/server/harness/files";
import { asLaid } from "@/server/harness/laid";
import { harnessFiles } from "@/server/journal/harness";
import { parseSkill, SKILL_FILE, type ParsedSkill } from "@/server/project/skill";
import type { ListedSkill, UsedSkill } from "@/server/run/knowledge";
import { libraryOf, type Learner } from "../brief";
import { repositoryAt, sightOf } from "../sight";
import { findSkill } from "./project-skills";
import { readSkill } from "./repository-skills";

const BODY_BYTES = 24 * 1024;
const FILES_NAMED = 50;

interface Opened {
  parsed: ParsedSkill;
  /** Where the agent finds its files. */
  folder: string;
  files: string[];
}

/** A skill's instructions, and the names of its files. Their content waits until the agent asks. */
export async function openSkill(
  learner: Learner,
  listed: ListedSkill,
): Promise<{ ok: true; used: UsedSkill } | { ok: false; error: string }> {
  const skill = { name: listed.name, folder: listed.folder, version: listed.version, harness: listed.harness };
  const { parsed, folder, files } = await find(learner, skill);
  if (!parsed.ok)
    return { ok: false, error: `The ${SKILL_FILE} of ${skill.name} ${parsed.problem}. Go on without it.` };
  const { body, compatibility } = parsed.skill;
  const others = files.filter((file) => file.toLowerCase() !== SKILL_FILE.toLowerCase());
  const names = others.slice(0, FILES_NAMED).map((file) => oneLine(file, 120));
  if (others.length > FILES_NAMED) names.push(`${others.length - FILES_NAMED} more`);
  const text = [
    boundText(body, BODY_BYTES),
    Buffer.byteLength(body) > BODY_BYTES && `The whole text is in ${folder}/${SKILL_FILE}.`,
    compatibility && `It needs: ${compatibility}`,
    names.length > 0 && `Its relative paths start from ${folder}/, which holds: ${names.join(", ")}`,
  ];
  return { ok: true, used: { skill, text: text.filter(Boolean).join("\n\n") || "It has no instructions." } };
}

function find(learner: Learner, skill: UsedSkill["skill"]): Promise<Opened> {
  if (skill.harness !== undefined) return ofHarness(learner, skill.name, skill.harness);
  return skill.folder === undefined ? ofProject(learner, skill) : ofRepository(learner, skill.folder);
}

async function ofHarness(learner: Learner, name: string, number: number): Promise<Opened> {
  const folder = `skills/${name}`;
  const isIn = (path: string): boolean => plainPath(path).startsWith(`${folder}/`);
  const stored = (await outlastOutage(() => harnessFiles(libraryOf(learner), number, isIn))).map(asLaid);
  const main = stored.find(({ path }) => path === `${folder}/${SKILL_FILE}`);
  return {
    parsed: parseSkill((main && textOf(main)) ?? "", name),
    folder: onShelf(harnessFile(folder)),
    files: stored.map(({ path }) => path.slice(folder.length + 1)),
  };
}

async function ofProject(learner: Learner, { name, version = 0 }: UsedSkill["skill"]): Promise<Opened> {
  const stored = await outlastOutage(() => findSkill(libraryOf(learner), name, version));
  return {
    parsed: stored ? parseSkill(stored.text, name) : { ok: false, problem: "has been removed from the project" },
    folder: onShelf(skillFolder(name, version)),
    files: stored?.files.map(({ path }) => path) ?? [],
  };
}

async function ofRepository({ store, recorder: { run } }: Learner, folder: string): Promise<Opened> {
  const repository = await repositoryAt(store, run.base.tree, sightOf(run));
  const files = repository.pathsIn(folder).filter((path) => repository.maySee(path, "file"));
  const parsed = await readSkill(repository, folder);
  return { parsed, folder, files: files.map((path) => path.slice(folder.length + 1)) };
}
