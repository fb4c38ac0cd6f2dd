import { readFile, rmdir, unlink } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Pool } from "pg";
import { DAY_MS } from "@/server/base/durations";
import { removeFolder } from "@/server/workspace/folders";
import { isOlderThan, namesIn, unlessGone } from "./folder-age";
import type { Sweep } from "./sweep-blobs";

// A run's folder holds one folder for each lease, named after its epoch, and a marker `parked-TREE` that names the one
// which the next lease may use. See engine/run-folder.ts.

const PARKED_MS = 7 * DAY_MS;
const MARKER = "parked-";

interface Standing {
  epoch: number;
  finished: boolean;
  held: boolean;
}

/** Removes the workspaces on this machine that no run will use again, and gives their paths. */
export async function sweepWorkspaces(home: string, pool: Pool, { dryRun, stop }: Sweep): Promise<string[]> {
  const removed: string[] = [];
  for (const runId of await namesIn(join(home, "workspaces"))) {
    stop.throwIfAborted();
    const folder = join(home, "workspaces", runId);
    const standing = await standingOf(pool, runId);
    if (standing?.held) continue;
    // The folder of a run that this database does not know may be in use with another.
    if (!standing && !(await isOlderThan(folder, PARKED_MS))) continue;
    const names = await namesIn(folder);
    const kept = standing && !standing.finished ? await stillParked(pool, runId, folder, names) : [];
    const unused = names.filter((name) => !kept.includes(name));
    if (unused.length === 0 && kept.length > 0) continue;
    // With no lease between the two looks, nobody is using what was listed, except by claiming a marker.
    if ((await standingOf(pool, runId))?.epoch !== standing?.epoch) continue;
    if (!dryRun && !(await remove(folder, unused))) continue;
    const leases = unused.filter((name) => /^\d+$/.test(name)).map((name) => join(folder, name));
    removed.push(...(kept.length === 0 ? [folder] : leases));
  }
  return removed;
}

async function standingOf(pool: Pool, runId: string): Promise<Standing | undefined> {
  // A lease that has run out still counts while the run goes on: its holder may wake up and renew it.
  const { rows } = await pool.query<Standing>(
    `SELECT lease_epoch AS epoch, status = 'finished' AS finished,
            lease_holder IS NOT NULL AND (status <> 'finished' OR lease_expires_at > now()) AS held
     FROM runs WHERE id = $1`,
    [runId],
  );
  return rows[0];
}

/** The marker and the folder that it names, unless they are old or another machine has changed the files since. */
async function stillParked(pool: Pool, runId: string, folder: string, names: string[]): Promise<string[]> {
  const kept: string[] = [];
  for (const marker of names.filter((name) => name.startsWith(MARKER))) {
    const { rows } = await pool.query<{ isCurrent: boolean }>(
      `SELECT strpos(body, $2) > 0 AS "isCurrent" FROM events
       WHERE run_id = $1 AND type = 'workspace.changed' ORDER BY seq DESC LIMIT 1`,
      [runId, marker.slice(MARKER.length)],
    );
    if (rows[0]?.isCurrent === false || (await isOlderThan(join(folder, marker), PARKED_MS))) continue;
    const parked = await readFile(join(folder, marker), "utf8").catch(unlessGone);
    if (parked) kept.push(marker, basename(parked));
  }
  return kept;
}

/** Whoever takes a marker away owns its folder. False when a worker was first. */
async function remove(folder: string, names: string[]): Promise<boolean> {
  for (const marker of names.filter((name) => name.startsWith(MARKER))) {
    if (!(await unlink(join(folder, marker)).then(() => true, unlessGone))) return false;
  }
  for (const name of names.filter((each) => !each.startsWith(MARKER))) await removeFolder(join(folder, name));
  // It stays if something is parked in it, or a new lease has begun to build there.
  await rmdir(folder).catch(() => {});
  return true;
}
