import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ensureHomeOrganisation, defaultProjectOf, operator } from "@/server/auth/caller";
import { driveRun } from "@/server/engine/drive";
import type { Engine } from "@/server/engine/perform";
import { startRun } from "@/server/engine/start";
import { openJournal } from "@/server/journal/journal";
import { readSettings } from "@/server/machine/settings";
import { selectSandbox } from "@/server/sandbox/select";
import { removeFolder } from "@/server/workspace/folders";

export interface Turn {
  text?: string;
  calls: { tool: string; args: Record<string, unknown> }[];
  delay_ms?: number;
}

/** A fresh BELAY_HOME with its own Postgres, and the engine on it. */
export interface Rig extends Engine {
  folder: string;
  /** Queues a run whose scripted model plays `turns` and then finishes. */
  start(turns: Turn[], fields?: Record<string, unknown>): Promise<string>;
  /** Works on the run in this process, until it finishes or waits. */
  drive(runId: string): Promise<void>;
  /** When each of the run's replies was recorded, in milliseconds. Fails unless there are `expected` of them. */
  replyTimes(runId: string, expected: number): Promise<number[]>;
  close(): Promise<void>;
}

/** The tool that does the least: it only journals its note. */
export function idleTurns(count: number, delayMs?: number): Turn[] {
  return Array.from({ length: count }, (_, index) => ({
    calls: [{ tool: "remember", args: { kind: "progress", text: `Step ${index}.` } }],
    delay_ms: delayMs,
  }));
}

export async function openRig(env: Record<string, string> = {}): Promise<Rig> {
  const folder = mkdtempSync(join(tmpdir(), "belay-bench-"));
  const own = Object.entries(process.env).filter(([name]) => !/^(BELAY_|DATABASE_URL$|REDIS_URL$)/.test(name));
  const settings = readSettings({ ...Object.fromEntries(own), ...env, BELAY_HOME: join(folder, "home") });
  const engine = { settings, sandbox: await selectSandbox(settings), journal: await openJournal(settings) };
  const { journal } = engine;
  await ensureHomeOrganisation(journal.database);
  const { organisationId, actor: author } = operator();
  const projectId = await defaultProjectOf(journal.database, operator());
  const scripts = new WeakMap<Turn[], string>();
  let written = 0;

  function scriptOf(turns: Turn[]): string {
    const known = scripts.get(turns);
    if (known) return known;
    const file = `replay-${(written += 1)}.json`;
    writeFileSync(join(folder, file), JSON.stringify([...turns, { calls: [{ tool: "finish", args: {} }] }]));
    scripts.set(turns, file);
    return file;
  }

  return {
    ...engine,
    folder,
    start(turns, fields = {}) {
      const agent = { model: `replay/${scriptOf(turns)}` };
      const contractText = JSON.stringify({
        objective: "Measure.",
        agent,
        budget: { turns: turns.length + 1 },
        ...fields,
      });
      return startRun(settings, journal, { organisationId, projectId, author, contractText, directory: folder });
    },
    drive: (runId) => driveRun(engine, runId, new AbortController().signal),
    async replyTimes(runId, expected) {
      const { rows } = await journal.database.pool.query<{ body: string }>(
        "SELECT body FROM events WHERE run_id = $1 AND type = 'model.replied' ORDER BY seq",
        [runId],
      );
      if (rows.length !== expected) throw new Error(`${runId} took ${rows.length} turns, not ${expected}.`);
      return rows.map(({ body }) => Date.parse((JSON.parse(body) as { at: string }).at));
    },
    async close() {
      await journal.close();
      await removeFolder(folder);
    },
  };
}
