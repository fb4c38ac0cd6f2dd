import { mkdir, mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import type { Check } from "@/server/contract/contract";
import { ladderOf } from "@/server/contract/ladder";
import { setupFailure, succeeded } from "@/server/run/stops";
import type { CommandOutcome } from "@/server/run/values";
import { copyFolder, removeFolder } from "@/server/workspace/folders";
import { layFiles, removeFiles } from "@/server/workspace/loose-files";
import { CannotRun } from "./cannot-run";
import { execute, type Execution } from "./execute";
import { guardedPaths, type Guard } from "./guard";
import type { Lab } from "./lab";
import { placeIn, runSetup, type Place } from "./setup";
import { dropSetupCaches } from "./tool-caches";

/** `guarded` is the result with the base's version of each file that defines a check. */
export type Side = "base" | "delivered" | "guarded";

/** One verification's sides, each made when it is first needed. With no judge edited, `guarded` is `delivered`. */
export interface Rigs extends Record<Side, Rig> {
  lab: Lab;
  guard: Guard;
}

export function rigsOf(lab: Lab, guard: Guard): Rigs {
  const delivered = new Rig(lab, guard, "delivered");
  const guarded = guardedPaths(guard).length > 0 ? new Rig(lab, guard, "guarded") : delivered;
  return { lab, guard, base: new Rig(lab, guard, "base"), delivered, guarded };
}

const SIDE_NAMES: Record<Side, string> = {
  base: "On the base",
  delivered: "On the result",
  guarded: "With the base's version of the files that define the checks",
};

/** A fresh copy of one side after set-up. Builds run in it, and everything else in a copy of it. */
export class Rig {
  readonly side: Side;
  readonly #lab: Lab;
  readonly #guard: Guard;
  readonly #root: string;
  readonly #built = new Set<string>();
  #setup: Promise<CommandOutcome | undefined> | undefined;

  constructor(lab: Lab, guard: Guard, side: Side) {
    this.side = side;
    this.#lab = lab;
    this.#guard = guard;
    this.#root = join(lab.folder, side);
  }

  /** The shared copy. Only a build may change it. */
  get place(): Place {
    return placeIn(this.#root);
  }

  /** Makes the copy and runs set-up, once. */
  setUp(): Promise<CommandOutcome | undefined> {
    return (this.#setup ??= this.#prepare());
  }

  /** Runs a build in the shared copy, so that later checks see what it leaves. `without` is absent while it runs. */
  async build(check: Check, without: string[] = []): Promise<Execution> {
    const { store, recorder } = this.#lab;
    await this.#reach(check.name);
    this.#built.add(check.name);
    await removeFiles(this.place.workspace, without);
    try {
      return await execute(this.#lab, this.#guard, check, this.place);
    } finally {
      await store.restore(recorder.run.tree, this.place.workspace, without);
    }
  }

  /** Works in a throw-away copy, as it stands after the builds before the named check. */
  async withCopy<Result>(checkName: string, use: (place: Place) => Promise<Result>): Promise<Result> {
    await this.#reach(checkName);
    const root = await mkdtemp(join(this.#lab.folder, "copy-"));
    try {
      await copyFolder(this.#root, root);
      return await use(placeIn(root));
    } finally {
      await removeFolder(root);
    }
  }

  async #reach(checkName: string): Promise<void> {
    const setup = await this.setUp();
    if (setup && !succeeded(setup)) throw new CannotRun(`${SIDE_NAMES[this.side]}, ${setupFailure(setup)}.`, setup);
    // The result's builds have been judged by now. The base's may fail, as that is often the bug.
    for (const build of buildsBefore(this.#lab, checkName)) if (!this.#built.has(build.name)) await this.build(build);
  }

  async #prepare(): Promise<CommandOutcome | undefined> {
    const { store, recorder } = this.#lab;
    const { reverted, merged, protectedPaths, testFiles } = this.#guard;
    const { base } = recorder.run;
    const { workspace, home } = this.place;
    const tree = this.side === "base" ? base.tree : recorder.run.tree;
    const fromBase = new Set(this.side === "guarded" ? reverted : []);
    await store.materialise(tree, workspace);
    await mkdir(home);
    await store.restore(base.tree, workspace, [...fromBase]);
    await layFiles(workspace, this.side === "guarded" ? merged : []);

    const setup = await runSetup(this.#lab, this.place, this.side === "base" ? "base" : "result");
    await dropSetupCaches(home);

    // Set-up may have run the agent's code, so the tests and the protected files are laid over whatever it did.
    const pinned = [...new Set([...protectedPaths, ...testFiles])];
    const versions = [
      [base.tree, pinned.filter((path) => fromBase.has(path))],
      [tree, pinned.filter((path) => !fromBase.has(path))],
    ] as const;
    for (const [source, paths] of versions)
      await store.restore(source, workspace, await store.altered(source, workspace, paths));
    return setup;
  }
}

export function buildsBefore({ recorder }: Lab, checkName: string): Check[] {
  const ladder = ladderOf(recorder.run.contract);
  const earlier = ladder.slice(
    0,
    ladder.findIndex(({ check }) => check.name === checkName),
  );
  return earlier.flatMap((rung) => (rung.kind === "command" && rung.check.build ? [rung.check] : []));
}
