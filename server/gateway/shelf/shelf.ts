import { join } from "node:path";
import { outputFile, SHELF, skillFolder, stageFile, turnFile } from "@/server/base/shelf";
import { transcriptOf } from "@/server/context/turn";
import { outlastOutage } from "@/server/database/outlast";
import type { Journal } from "@/server/journal/journal";
import { findSkill } from "@/server/knowledge/skills/project-skills";
import { SKILL_FILE } from "@/server/project/skill";
import { PARAMETERS_FILE, parametersJson } from "@/server/run/origin";
import type { RunState } from "@/server/run/state";
import { layFile, layHarness, makeFolder } from "./lay";
import { MIRRORS } from "./mirrors";

/** The files that the agent sees in /belay. They all come from the journal, so any worker can lay them out again. */
export class Shelf {
  /** Holds only `folder`, so that a path from here reads as it does in the sandbox. */
  readonly root: string;
  readonly folder: string;
  readonly #journal: Journal;
  readonly #laid = new Set<string>();
  readonly #mirrored = new Map<string, string>();
  #queue: Promise<unknown> = Promise.resolve();
  #isMade = false;

  constructor(root: string, journal: Journal) {
    this.root = root;
    this.folder = join(root, SHELF);
    this.#journal = journal;
  }

  /** Brings the files up to this state. It writes only what is new. */
  stock(run: RunState): Promise<void> {
    const stocked = this.#queue.then(() => this.#stock(run));
    this.#queue = stocked.catch(() => undefined);
    return stocked;
  }

  async #stock(run: RunState): Promise<void> {
    if (!this.#isMade) {
      await makeFolder(this.folder);
      await layHarness(this.root, this.#journal, run, ["tools", "skills", "memory"]);
      for (const { path, blob } of run.stage?.artifacts ?? [])
        await this.#lay(stageFile(path), await this.#journal.blobs.get(blob));
    }
    this.#isMade = true;
    if (run.parameters && !this.#laid.has(PARAMETERS_FILE)) {
      await this.#lay(PARAMETERS_FILE, parametersJson(run.parameters));
    }
    for (const { blob } of this.#missing(run.context.outputs, ({ blob }) => outputFile(blob))) {
      await this.#lay(outputFile(blob), await this.#journal.blobs.get(blob));
    }
    for (const { skill } of run.knowledge.used) {
      if (skill.version !== undefined) await this.#laySkill(run.projectId, skill.name, skill.version);
    }
    const { turns, context } = run;
    const outOfView = [context.pastTurns, turns.slice(0, turns.findLastIndex(({ shown }) => shown) + 1)];
    for (const turn of outOfView.flatMap((each) => this.#missing(each, ({ number }) => turnFile(number)))) {
      await this.#lay(turnFile(turn.number), transcriptOf(turn));
    }
    for (const { file, text } of MIRRORS) {
      const now = text(run);
      if (now !== this.#mirrored.get(file)) await this.#lay(file, now);
      this.#mirrored.set(file, now);
    }
  }

  async #laySkill(projectId: string, name: string, version: number): Promise<void> {
    const folder = skillFolder(name, version);
    if (this.#laid.has(folder)) return;
    const skill = await outlastOutage(() => findSkill({ database: this.#journal.database, projectId }, name, version));
    if (skill) await this.#lay(`${folder}/${SKILL_FILE}`, skill.text);
    for (const { path, base64, executable } of skill?.files ?? []) {
      await this.#lay(`${folder}/${path}`, Buffer.from(base64, "base64"), executable ? 0o755 : 0o644);
    }
    this.#laid.add(folder);
  }

  /** Of a list that grows at its end. */
  #missing<Item>(items: Item[], fileOf: (item: Item) => string): Item[] {
    return items.slice(items.findLastIndex((item) => this.#laid.has(fileOf(item))) + 1);
  }

  async #lay(file: string, content: string | Uint8Array, mode?: number): Promise<void> {
    await layFile(this.root, file, content, mode);
    this.#laid.add(file);
  }
}
