import type { Database } from "@/server/database/connect";
import type { Settings } from "@/server/machine/settings";
import type { RunEvent } from "@/server/run/events";
import type { RunState } from "@/server/run/state";

export type Revealed = { ok: true; value: string } | { ok: false; problem: string };

/** The secrets that one run may use. */
export interface Vault {
  /** The value, if it may be sent to `destination`. With null it is for Belay's own use, and is sent nowhere. */
  reveal(name: string, destination: URL | null): Promise<Revealed>;
  /** Call it before cutting text short: half a secret would not be found. */
  redact(text: string): string;
  redactEvent(event: RunEvent): RunEvent;
}

export async function openVault(settings: Settings, _database: Database, run: RunState): Promise<Vault> {
  return {
    async reveal(name) {
      const value = run.author.kind === "operator" ? settings.env[`BELAY_SECRET_${name}`]?.trim() : undefined;
      return value ? { ok: true, value } : { ok: false, problem: `The secret ${name} is not set.` };
    },
    redact: (text) => text,
    redactEvent: (event) => event,
  };
}
