import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { openForge, type OpenForge } from "@/server/forge/open";
import { courseOf } from "@/server/journal/control";
import type { Journal } from "@/server/journal/journal";
import { readOnFrom } from "@/server/journal/read";
import { crashPoint } from "@/server/machine/crash-points";
import { ensureHomeFolder } from "@/server/machine/home";
import type { Settings } from "@/server/machine/settings";
import type { Delivery } from "@/server/run/delivery";
import type { DeliveryWait, Intent, Move, Work } from "@/server/run/delivery-events";
import type { RunState } from "@/server/run/state";
import { removeFolder } from "@/server/workspace/folders";
import { openSnapshotStore, type SnapshotStore } from "@/server/workspace/store";
import { holdsEffects, isPaused } from "../holds/standing";
import { renew, type DeliveryLease, type Rest } from "./lease";
import { deliveryIn, recordMove, type Row } from "./rows";

/** Undefined: something has moved, so look again. */
export type Next = Rest | undefined;

/** A pause or the stop switch holds the delivery. */
export class Held extends Error {}

/** The delivery cannot go on without a person. The message tells them why, and what to do. */
export class Blocked extends Error {}

/** One worker's time with one delivery. */
export class Job {
  #delivery: Delivery | undefined;
  #forge: OpenForge | undefined;
  #scratch: string | undefined;
  readonly #runs = new Map<string, RunState>();

  constructor(
    readonly settings: Settings,
    readonly journal: Journal,
    readonly lease: DeliveryLease,
    public row: Row,
    readonly signal: AbortSignal,
  ) {
    this.#delivery = deliveryIn(row);
  }

  get hasBegun(): boolean {
    return this.#delivery !== undefined;
  }

  get delivery(): Delivery {
    if (!this.#delivery) throw new Error(`The delivery ${this.row.id} has no request yet.`);
    return this.#delivery;
  }

  async move(move: Move): Promise<undefined> {
    this.row = await recordMove(this.journal, this.row, move, this.lease.epoch);
    this.#delivery = deliveryIn(this.row);
    return undefined;
  }

  /** Says what it waits for, unless that is what it last said. */
  async wait(wait: DeliveryWait, rest: Rest): Promise<Rest> {
    if (this.delivery.wait !== wait || this.delivery.deferred !== undefined)
      await this.move({ kind: "waiting", for: wait });
    return rest;
  }

  /** Commits the intent. The effect may be sent as soon as this returns. */
  async intend(intent: Intent): Promise<void> {
    await this.requireUnheld();
    if (!isDeepStrictEqual(this.delivery.intent, intent)) await this.move({ kind: "intended", intent });
    crashPoint("delivery.after_intent");
    await this.confirm();
  }

  /** Call it at the last moment before sending anything. */
  async confirm(): Promise<void> {
    await this.requireUnheld();
    this.signal.throwIfAborted();
    await renew(this.journal, this.lease, this.row.version);
  }

  async requireUnheld(): Promise<void> {
    const { database } = this.journal;
    const { projectId, runId } = this.row;
    if ((await holdsEffects(database, projectId)) || (await isPaused(database, { projectId, runId }))) throw new Held();
    const { request } = this.delivery;
    if (request && (await courseOf(database.prisma, request.workflowId)).startsWith("paus")) throw new Held();
  }

  /** Of the workflow's stage that asked for it: pending, answered or withdrawn. */
  async stageStatus(): Promise<string | undefined> {
    const id = this.delivery.request?.id;
    return id && (await this.journal.database.prisma.workflowAction.findUnique({ where: { id } }))?.status;
  }

  /** As its journal stands now. */
  async run(runId: string): Promise<RunState> {
    const run = await readOnFrom(this.journal, runId, this.#runs.get(runId));
    this.#runs.set(runId, run);
    return run;
  }

  /** `name` counts only until the delivery has a place. */
  async forge(name?: string): Promise<OpenForge> {
    const store = { settings: this.settings, database: this.journal.database, projectId: this.row.projectId };
    const connection = this.delivery.place?.connectionId ?? name;
    // One call of a client, such as a merge, may read the forge several times before it changes anything.
    return (this.#forge ??= await openForge(store, connection, this.signal, () => this.confirm()));
  }

  /** Every work that it is asked for shares one git directory. */
  async snapshots({ base, checkpoints }: Work): Promise<SnapshotStore> {
    return openSnapshotStore({ gitDir: await this.folder("git"), base, checkpoints, blobs: this.journal.blobs });
  }

  async folder(name: string): Promise<string> {
    this.#scratch ??= await mkdtemp(join(ensureHomeFolder(this.settings, "scratch"), "delivery-"));
    return join(this.#scratch, name);
  }

  async close(): Promise<void> {
    if (this.#scratch) await removeFolder(this.#scratch);
  }
}
