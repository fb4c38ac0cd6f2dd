import { readFile, utimes } from "node:fs/promises";
import { join } from "node:path";
import { JSON_FORMAT, readTable } from "@/server/base/tables";
import { oneLine } from "@/server/base/visible";
import { ensureHomeFolder } from "@/server/machine/home";
import { log } from "@/server/machine/log";
import type { Settings } from "@/server/machine/settings";
import type { Survey } from "@/server/run/knowledge";
import { checkedId, replaceFile } from "@/server/workspace/git/objects";
import { foldersWithInstructions, instructionsOf } from "./instructions";
import { mapOf, type ProjectMap } from "./map/map";
import type { MaySee, Repository } from "./repository";
import { repositorySkills } from "./skills/repository-skills";

/** Raise it when the same tree would give another survey. */
const FORMAT = 1;
const MAX_WARNINGS = 30;

/** All that a tree alone tells an agent. */
export type TreeSurvey = Omit<Survey, "files" | "map"> & { map: ProjectMap };

type Read = (maySee: MaySee, use: typeof surveyOf) => Promise<TreeSurvey>;

interface Cached {
  survey: TreeSurvey;
  /** What it shows or has read. It holds for any run that may see all of that. */
  seen: Parameters<MaySee>[];
}

/**
 * Cached by tree, and `read` is called only when the cache has no answer. Each project has its own, because git takes
 * a local repository's word for the id of a tree.
 */
export async function surveyTree(
  settings: Settings,
  { projectId, tree, maySee, read }: { projectId: string; tree: string; maySee: MaySee; read: Read },
): Promise<TreeSurvey> {
  const name = `${checkedId(tree)}-${projectId}-${FORMAT}.json`;
  const cached = await readCached(join(settings.home, "maps", name));
  if (cached?.seen.every((asked) => maySee(...asked))) return cached.survey;

  const seen = new Map<string, Parameters<MaySee>>();
  let isWhole = true;
  const watched: MaySee = (path, as) => {
    const isShown = maySee(path, as);
    seen.set(`${as} ${path}`, [path, as]);
    isWhole &&= isShown;
    return isShown;
  };
  const survey = await read(watched, surveyOf);
  try {
    const entry: Cached = { survey, seen: [...seen.values()] };
    if (isWhole) replaceFile(join(ensureHomeFolder(settings, "maps"), name), JSON.stringify(entry));
  } catch (error) {
    log.warn({ err: error }, "Could not keep the project map.");
  }
  return survey;
}

async function surveyOf(repository: Repository): Promise<TreeSurvey> {
  const warnings: string[] = [];
  const instructions = await instructionsOf(repository, "", { known: [], warnings });
  const folders = foldersWithInstructions(repository, warnings);
  const skills = await repositorySkills(repository, warnings);
  const map = await mapOf(repository, warnings);
  return { map, instructions, folders, skills, warnings: fewWarnings(warnings) };
}

export function fewWarnings(warnings: string[]): string[] {
  const all = [...new Set(warnings)];
  const more = all.length > MAX_WARNINGS ? [`${all.length - MAX_WARNINGS} more warnings are not listed.`] : [];
  return [...all.slice(0, MAX_WARNINGS).map((warning) => oneLine(warning, 400)), ...more];
}

/** A file that is missing or damaged costs only time. */
async function readCached(file: string): Promise<Cached | undefined> {
  const cached = readTable(JSON_FORMAT, await readFile(file, "utf8").catch(() => undefined));
  if (!cached?.survey || !Array.isArray(cached.seen)) return undefined;
  // Its time says when it was last used, which is what clean-up goes by.
  await utimes(file, new Date(), new Date()).catch(() => {});
  return cached as unknown as Cached;
}
