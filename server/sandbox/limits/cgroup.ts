import { mkdirSync, rmdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BelayError, messageOf } from "@/server/base/errors";
import { newId } from "@/server/base/ids";
import { MIB, type Limits } from "@/server/contract/limits";
import type { Environment } from "@/server/machine/settings";
import { entriesOf, orNothing, textOf } from "../paths";
import { processBackstop } from "./backstops";

const CONTROLLERS = ["memory", "pids"];
const PREFIX = "sandbox";
/** For the supervisor, and so that the watcher usually acts before the kernel does. */
export const SPARE_MEMORY = 256 * MIB;

/** The cgroup that the operator handed to Belay. No other is ever touched. */
export function delegatedCgroup(env: Environment): string | undefined {
  const folder = env.BELAY_SANDBOX_CGROUP?.trim();
  if (!folder) return undefined;
  try {
    const offered = textOf(join(folder, "cgroup.controllers")).split(/\s+/);
    if (!CONTROLLERS.every((name) => offered.includes(name))) throw new Error("it lacks the memory or pids controller");
    writeFileSync(join(folder, "cgroup.subtree_control"), CONTROLLERS.map((name) => `+${name}`).join(" "));
  } catch (error) {
    const fix = "Name a cgroup v2 folder that is delegated to Belay and holds no process itself, or unset it.";
    throw new BelayError("bad_input", `BELAY_SANDBOX_CGROUP cannot be used (${messageOf(error)}). ${fix}`);
  }
  removeAbandoned(folder);
  return folder;
}

/** Those of a Belay that was killed. The kernel removes none that holds a process. */
function removeAbandoned(folder: string): void {
  for (const { name } of entriesOf(folder)) {
    const owner = new RegExp(`^${PREFIX}-(\\d+)_`).exec(name)?.[1];
    if (owner && !textOf(`/proc/${owner}/stat`)) orNothing(() => rmdirSync(join(folder, name)));
  }
}

/** One sandbox's cgroup. */
export class Cgroup {
  readonly #folder: string;
  #kills = 0;

  constructor(parent: string, limits: Limits, pids: number[]) {
    this.#folder = join(parent, newId(`${PREFIX}-${process.pid}`));
    mkdirSync(this.#folder);
    try {
      this.#write("memory.max", limits.memory + SPARE_MEMORY);
      // Absent on a machine that does not account for swap.
      orNothing(() => this.#write("memory.swap.max", 0));
      this.#write("pids.max", processBackstop(limits));
      for (const pid of pids) this.#write("cgroup.procs", pid);
    } catch (error) {
      this.remove();
      throw error;
    }
  }

  /** Whether the kernel has ended a process for lack of memory since the last call. */
  takeKill(): boolean {
    const before = this.#kills;
    this.#kills = Number(/^oom_kill (\d+)/m.exec(textOf(join(this.#folder, "memory.events")))?.[1] ?? before);
    return this.#kills > before;
  }

  remove(): void {
    orNothing(() => rmdirSync(this.#folder));
  }

  #write(name: string, value: number): void {
    writeFileSync(join(this.#folder, name), `${value}`);
  }
}
