import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { codeOf } from "@/server/base/errors";
import type { Supplies as ToolSupplies } from "@/server/gateway/outside/source";
import { Toolbox } from "@/server/gateway/outside/toolbox";
import type { Lease } from "@/server/journal/lease";
import type { SandboxSession } from "@/server/sandbox/sandbox";
import { openWithServices } from "@/server/verify/services";
import { placeIn, runSetup, sandboxOptions, type Place } from "@/server/verify/setup";
import { removeFolder } from "@/server/workspace/folders";
import { openSnapshotStore, type SnapshotStore } from "@/server/workspace/store";
import { createWorkspace, reopenWorkspace, type Workspace } from "@/server/workspace/workspace";

type Supplies = Pick<ToolSupplies, "settings" | "journal" | "sandbox" | "vault">;

/**
 * A run's folders and processes on this machine, for the length of one lease. They are only a cache: the journal is
 * enough to build them again. A waiting run parks them, so that it need not repeat its set-up.
 */
export class Workbench {
  readonly toolbox: Toolbox;
  readonly #lease: Lease;
  readonly #supplies: Supplies;
  readonly #runFolder: string;
  #folder: string | undefined;
  #parkedFiles = false;
  #store: SnapshotStore | undefined;
  #workspace: Workspace | undefined;
  #session: SandboxSession | undefined;

  constructor(lease: Lease, supplies: Supplies) {
    this.#lease = lease;
    this.#supplies = supplies;
    this.#runFolder = join(supplies.settings.home, "workspaces", lease.run.runId);
    this.toolbox = new Toolbox({
      ...supplies,
      recorder: lease,
      folder: async () => join(await this.folder(), "tools"),
      workspaceFolder: async (signal) => (await this.workspace(signal))?.folder,
    });
  }

  async folder(): Promise<string> {
    this.#folder ??= (await this.#unpark()) ?? (await this.#startAfresh());
    return this.#folder;
  }

  async store(): Promise<SnapshotStore> {
    const { base, checkpoints } = this.#lease.run;
    const gitDir = join(await this.folder(), "git");
    this.#store ??= await openSnapshotStore({ gitDir, base, checkpoints, blobs: this.#supplies.journal.blobs });
    return this.#store;
  }

  /** The agent's files as of the last checkpoint. Undefined when set-up failed, which the journal then says. */
  async workspace(signal: AbortSignal): Promise<Workspace | undefined> {
    const store = await this.store();
    const place = placeIn(await this.folder());
    this.#workspace ??= this.#parkedFiles
      ? await reopenWorkspace(store, place.workspace)
      : await this.#build(store, place, signal);
    return this.#workspace;
  }

  async session(signal: AbortSignal): Promise<SandboxSession> {
    const folder = await this.folder();
    const options = { ...sandboxOptions(this.#lease, placeIn(folder), "agent"), kit: join(folder, "kit") };
    const { services } = this.#lease.run.contract.workspace;
    this.#session ??= await openWithServices(this.#supplies.sandbox, options, services, signal);
    return this.#session;
  }

  recordVisits(): void {
    const visits = this.#session?.takeHostVisits() ?? [];
    if (visits.length > 0) this.#lease.record({ type: "network.visited", by: "agent", visits });
  }

  async closeSession(): Promise<void> {
    await Promise.all([this.#session?.close(), this.toolbox.close()]);
    this.#session = undefined;
  }

  /** Keeps the folders for the next lease on this machine. Only for a run that stopped between two steps. */
  async park(): Promise<void> {
    await this.closeSession();
    if (!this.#folder || !(this.#workspace || this.#parkedFiles)) return this.discard();
    await writeFile(this.#marker(), this.#folder);
  }

  async discard(): Promise<void> {
    await this.closeSession();
    // An unfinished run may already have its next holder in the folder beside this one.
    const folder = this.#lease.run.finished ? this.#runFolder : this.#folder;
    if (folder) await removeFolder(folder);
  }

  async #build(store: SnapshotStore, place: Place, signal: AbortSignal): Promise<Workspace | undefined> {
    const { settings, sandbox } = this.#supplies;
    const recorder = this.#lease;
    recorder.record({ type: "workspace.preparing" });
    await recorder.commit();
    const workspace = await createWorkspace(store, place.workspace);
    const setup = await runSetup({ settings, recorder, sandbox, signal }, place, "base");
    recorder.record({ type: "workspace.prepared", sandbox: sandbox.facts, setup });
    if (recorder.run.stop) return undefined;
    await workspace.markSetupDone();
    if (recorder.run.tree !== workspace.tree) await workspace.restore(recorder.run.tree);
    return workspace;
  }

  /** Named after the files it holds, so that it is not found once another machine has moved the run on. */
  #marker(): string {
    return join(this.#runFolder, `parked-${this.#lease.run.tree}`);
  }

  async #unpark(): Promise<string | undefined> {
    try {
      const folder = await readFile(this.#marker(), "utf8");
      await rm(this.#marker());
      this.#parkedFiles = folder.startsWith(this.#runFolder);
      return this.#parkedFiles ? folder : undefined;
    } catch (error) {
      if (codeOf(error) === "ENOENT") return undefined;
      throw error;
    }
  }

  /** Each lease builds in a folder of its own, where a frozen worker that wakes up cannot write. */
  async #startAfresh(): Promise<string> {
    await removeFolder(this.#runFolder);
    const folder = join(this.#runFolder, String(this.#lease.epoch));
    await mkdir(folder, { recursive: true, mode: 0o700 });
    return folder;
  }
}
