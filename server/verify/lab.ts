import type { Journal } from "@/server/journal/journal";
import type { Recorder } from "@/server/journal/lease";
import type { Settings } from "@/server/machine/settings";
import type { Sandbox } from "@/server/sandbox/sandbox";
import type { Vault } from "@/server/secrets/vault";
import type { SnapshotStore } from "@/server/workspace/store";

/** What a verification works with. */
export interface Lab {
  settings: Settings;
  journal: Journal;
  recorder: Recorder;
  vault: Vault;
  store: SnapshotStore;
  sandbox: Sandbox;
  /** A folder of its own, removed when it ends. */
  folder: string;
  signal: AbortSignal;
}
