import { join } from "node:path";
import type { Desk } from "@/server/agents/outside/desk";
import { saveCheckpoint } from "@/server/gateway/checkpoint";
import { HookSandbox } from "@/server/gateway/harness/hook-sandbox";
import { Jobs } from "@/server/gateway/jobs";
import type { Supplies as ToolSupplies } from "@/server/gateway/outside/source";
import { Toolbox } from "@/server/gateway/outside/toolbox";
import { Shelf } from "@/server/gateway/shelf/shelf";
import type { Lease } from "@/server/journal/lease";
import { crashPoint } from "@/server/machine/crash-points";
import { requireRoom } from "@/server/machine/full-disk";
import { succeeded } from "@/server/run/stops";
import type { SandboxSession } from "@/server/sandbox/sandbox";
import { openWithServices } from "@/server/verify/services";
import { placeIn, runSetup, sandboxOptions, type Place } from "@/server/verify/setup";
import { openSnapshotStore, type SnapshotStore } from "@/server/workspace/store";
import { createWorkspace, reopenWorkspace, type Workspace } from "@/server/workspace/workspace";
import { claimParked, freshFolder, parkFolder, removeOrLeave } from "./run-folder";

type Supplies = Pick<ToolSupplies, "settings" | "journal" | "sandbox" | "vault">;

/**
 * A run's folders and processes on this machine, for the length of one lease. They are only a cache: the journal is
 * enough to build them again. A waiting run parks them, so that it need not repeat its set-up.
 */
export class Workbench {
  readonly toolbox: Toolbox;
  readonly jobs: Jobs;
  readonly hooks: HookSandbox;
  /** Of the outside agent that is in the sandbox now. */
  desk: Desk | undefined;
  readonly #lease: Lease;
  readonly #supplies: Supplies;
  readonly #runFolder: string;
  #folder: string | undefined;
  #parkedFiles = false;
  #store: SnapshotStore | undefined;
  #shelf: Shelf | undefined;
  #workspace: Workspace | undefined;
  #session: SandboxSession | undefined;

  constructor(lease: Lease, supplies: Supplies) {
    this.#lease = lease;
    this.#supplies = supplies;
    this.#runFolder = join(supplies.settings.home, "workspaces", lease.run.runId);
    this.jobs = new Jobs(lease);
    this.hooks = new HookSandbox({
      ...supplies,
      recorder: lease,
      folder: async () => join(await this.folder(), "hooks"),
    });
    this.toolbox = new Toolbox({
      ...supplies,
      recorder: lease,
      folder: async () => join(await this.folder(), "tools"),
      workspaceFolder: async (signal) => (await this.workspace(signal))?.folder,
    });
  }

  async folder(): Promise<string> {
    this.#folder ??= await this.#claimFolder();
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

  async shelf(): Promise<Shelf> {
    const root = join(await this.folder(), "shelf");
    this.#shelf ??= new Shelf(root, this.#supplies.journal);
    await this.#shelf.stock(this.#lease.run);
    return this.#shelf;
  }

  async session(signal: AbortSignal): Promise<SandboxSession> {
    const folder = await this.folder();
    const { folder: shelf } = await this.shelf();
    const options = { ...sandboxOptions(this.#lease, placeIn(folder), "agent"), kit: join(folder, "kit"), shelf };
    if (this.#lease.run.parent?.readOnly) options.network = { hosts: [] };
    const { services } = this.#lease.run.contract.workspace;
    this.#session ??= await openWithServices(this.#supplies.sandbox, options, services, signal);
    return this.#session;
  }

  /** Brings the files, if this machine has them, to a tree that the store has and the journal is about to name. */
  async moveTo(tree: string): Promise<void> {
    const store = await this.store();
    if (this.#parkedFiles) this.#workspace ??= await reopenWorkspace(store, placeIn(await this.folder()).workspace);
    await this.#workspace?.restore(tree);
    store.latestTree = tree;
  }

  recordVisits(): void {
    const visits = this.#session?.takeHostVisits() ?? [];
    if (visits.length > 0) this.#lease.record({ type: "network.visited", by: "agent", visits });
  }

  async closeSession(): Promise<void> {
    const { desk } = this;
    this.desk = undefined;
    this.jobs.close();
    try {
      await desk?.dismiss();
    } finally {
      await Promise.all([this.#session?.close(), this.toolbox.close()]);
      this.#session = undefined;
    }
    await desk?.clear();
  }

  async sendAgentAway(): Promise<void> {
    const { desk } = this;
    await this.closeSession();
    if (desk) await saveCheckpoint(desk.supplies, undefined);
  }

  /** Keeps the folders for the next lease on this machine. Only for a run that stopped between two steps. */
  async park(): Promise<void> {
    await Promise.all([this.closeSession(), this.hooks.close()]);
    if (!this.#folder || !(this.#workspace || this.#parkedFiles)) return this.discard();
    await parkFolder(this.#folder, this.#lease.run.tree);
  }

  async discard(): Promise<void> {
    await Promise.all([this.closeSession(), this.hooks.close()]);
    // An unfinished run may already have its next holder in the folder beside this one.
    const folder = this.#lease.run.finished ? this.#runFolder : this.#folder;
    if (folder) await removeOrLeave(folder);
  }

  async #build(store: SnapshotStore, place: Place, signal: AbortSignal): Promise<Workspace | undefined> {
    const { settings, sandbox } = this.#supplies;
    const recorder = this.#lease;
    recorder.record({ type: "workspace.preparing" });
    await recorder.commit();
    const workspace = await createWorkspace(store, place.workspace);
    const setup = await runSetup({ settings, recorder, sandbox, signal }, place, "base");
    if (setup && !succeeded(setup)) await requireRoom(settings.home);
    crashPoint("workspace.after_setup");
    recorder.record({ type: "workspace.prepared", sandbox: sandbox.facts, setup });
    if (recorder.run.stop) return undefined;
    await workspace.markSetupDone();
    if (recorder.run.tree !== workspace.tree) await workspace.restore(recorder.run.tree);
    return workspace;
  }

  async #claimFolder(): Promise<string> {
    const { epoch, run } = this.#lease;
    const parked = await claimParked(this.#runFolder, epoch, run.tree);
    this.#parkedFiles = parked !== undefined;
    return parked ?? freshFolder(this.#runFolder, epoch);
  }
}
