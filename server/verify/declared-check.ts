import { mkdir, mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import type { DeclaredCheck } from "@/server/contract/declared";
import { formatDuration } from "@/server/receipt/figures";
import { saveArtifact } from "./artifacts";
import type { Copy, Finding } from "./declared/context";
import { runDeclared } from "./declared/run";
import { withSession } from "./execute";
import { guardedPaths, thanksTo } from "./guard";
import { withIsolated } from "./isolation/isolate";
import type { Lab } from "./lab";
import { parametersShelf } from "./parameters-file";
import type { Rig, Rigs } from "./rig";
import { placeIn, sandboxOptions, type Place } from "./setup";
import { subjectsOf } from "./subjects";

/** The result must pass as it is, and also with the files that define checks as the base has them. */
export async function runDeclaredCheck(rigs: Rigs, check: DeclaredCheck): Promise<Finding> {
  const delivered = await runAgainst(rigs, rigs.delivered, check, []);
  const subjects = subjectsOf({ kind: "declared", check }, rigs.guard);
  const edited = guardedPaths(rigs.guard).filter((path) => !subjects.includes(path));
  if (delivered.status !== "passed" || edited.length === 0) return delivered;
  const guarded = await runAgainst(rigs, rigs.guarded, check, subjects);
  return guarded.status === "passed" ? delivered : { ...guarded, reason: thanksTo(edited, guarded.reason) };
}

/** Lends a declared check the base and one version of the result, and holds it to its timeout. */
async function runAgainst(rigs: Rigs, result: Rig, check: DeclaredCheck, asDelivered: string[]): Promise<Finding> {
  const { settings, journal, recorder, store, vault } = rigs.lab;
  const clock = new Clock(check.timeoutMs);
  const signal = AbortSignal.any([rigs.lab.signal, clock.signal]);
  try {
    const finding = await runDeclared(check, {
      settings,
      run: recorder.run,
      store,
      vault,
      signal,
      saveArtifact: (name, bytes) => saveArtifact(journal.blobs, name, vault.redactor.redactBytes(bytes)),
      withCopy(side, use) {
        // Set-up and copying are Belay's time, not the check's.
        clock.pause();
        return (side === "base" ? rigs.base : result).withCopy(check.name, async (place) => {
          if (side === "result") await store.restore(recorder.run.tree, place.workspace, asDelivered);
          clock.resume();
          return use(copyAt({ ...rigs.lab, signal }, rigs.guard.readOnly, place));
        });
      },
    });
    signal.throwIfAborted();
    return finding;
  } catch (error) {
    rigs.lab.signal.throwIfAborted();
    if (!signal.aborted) throw error;
    return { status: "failed", reason: `It timed out after ${formatDuration(check.timeoutMs)}.` };
  } finally {
    clock.pause();
  }
}

function copyAt(lab: Lab, readOnly: string[], place: Place): Copy {
  const { recorder, sandbox, folder, signal } = lab;
  const options = { ...sandboxOptions(recorder, place), readOnly };
  return {
    folder: place.workspace,
    inSandbox: async (use) => withSession(lab, { ...options, ...(await parametersShelf(lab)) }, use),
    async beside(isolation, use) {
      const empty = placeIn(await mkdtemp(join(folder, "driver-")));
      await mkdir(empty.workspace);
      const driver = { ...empty, env: {}, hide: options.hide, network: { hosts: [] } };
      const { services } = recorder.run.contract.workspace;
      const input = { sandbox, program: options, driver, isolation, services, signal };
      return withIsolated(input, (session) => use(session, empty.workspace));
    },
  };
}

/** A timeout that counts only while it runs. */
class Clock {
  readonly #controller = new AbortController();
  readonly signal: AbortSignal = this.#controller.signal;
  #leftMs: number;
  #since: number | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(limitMs: number) {
    this.#leftMs = limitMs;
    this.resume();
  }

  resume(): void {
    this.pause();
    this.#since = Date.now();
    this.#timer = setTimeout(() => this.#controller.abort(), this.#leftMs);
  }

  pause(): void {
    clearTimeout(this.#timer);
    if (this.#since !== undefined) this.#leftMs -= Date.now() - this.#since;
    this.#since = undefined;
  }
}
