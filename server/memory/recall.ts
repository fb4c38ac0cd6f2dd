import { isDeepStrictEqual } from "node:util";
import { outlastOutage } from "@/server/database/outlast";
import type { Journal } from "@/server/journal/journal";
import type { Recorder } from "@/server/journal/lease";
import type { Settings } from "@/server/machine/settings";
import { currentNotes, notOvertaken, type Briefing, type Note, type Served } from "@/server/run/memory";
import type { Vault } from "@/server/secrets/vault";
import type { SnapshotStore } from "@/server/workspace/store";
import { rankTexts } from "./by-words";
import { catchUp } from "./intake";
import { servedOf, tiesOf, type Row } from "./rows";
import { search } from "./search";
import type { Shelf } from "./shelf";
import { tiesHold, type Snapshot } from "./ties";
import { searchTextOf } from "./words";

const RECALLED = { memories: 8, notes: 5, characters: 12_000 };
const BRIEFED = { relevant: 8, lessons: 5, characters: 6000 };
/** The newest of a run's own notes that `recall` looks through. */
const MAX_NOTES_SEARCHED = 2000;
/** The newest duplicates that can vouch for a memory whose own files have changed. */
const MAX_VOUCHERS = 20;

/** A run that looks something up. */
export interface Reader {
  settings: Settings;
  journal: Journal;
  recorder: Recorder;
  vault: Vault;
  store: SnapshotStore;
  signal: AbortSignal;
}

export interface Recalled {
  memories: Served[];
  /** How many matches were left out because their files have changed. */
  stale: number;
  warning?: string | undefined;
}

/** The project's memories and the run's own notes that fit a query. */
export async function recall(reader: Reader, query: string): Promise<Recalled> {
  const { run } = reader.recorder;
  const shelf = shelfOf(reader);
  await catchUp(reader.journal, run.projectId, "for_project");
  const notes = currentNotes(run.memories).slice(-MAX_NOTES_SEARCHED);
  const [{ rows, warning }, places] = await Promise.all([
    search(shelf, query, reader.signal),
    rankTexts(shelf, query, notes.map(searchTextOf)),
  ]);
  const staleNotes = await staleAmong(reader, notes);
  const own = places.map((place) => notes[place]!);
  const project = await firstFresh(reader, notOvertaken(currentNotes(run.memories), rows), RECALLED.memories);
  const memories = [
    ...own.filter(({ id }) => !staleNotes.includes(id)).slice(0, RECALLED.notes),
    ...project.fresh.map(servedOf),
  ];
  const stale = project.stale + own.filter(({ id }) => staleNotes.includes(id)).length;
  return { memories: fitting(memories, RECALLED.characters), stale, warning };
}

/** Journals what the next attempt's brief gets of memory, so that the prompt stays a function of the journal. */
export async function brief(reader: Reader): Promise<void> {
  const { run } = reader.recorder;
  const given = await outlastOutage(() => fromProject(reader), reader.signal);
  const briefing = { ...given, staleNotes: await staleAmong(reader, currentNotes(run.memories)) };
  if (!isDeepStrictEqual(briefing, run.briefing)) reader.recorder.record({ type: "memory.recalled", briefing });
}

/** Pinned memories, then those that fit the objective, then the latest lessons, whatever words they use. */
async function fromProject(reader: Reader): Promise<Omit<Briefing, "staleNotes">> {
  const { run } = reader.recorder;
  const { pool, prisma } = reader.journal.database;
  await catchUp(reader.journal, run.projectId, "for_project");
  const any = await pool.query("SELECT FROM memory_vectors WHERE project_id = $1 LIMIT 1", [run.projectId]);
  if (any.rowCount === 0) return { memories: [] };

  const where = { projectId: run.projectId, scope: "project", status: "active" };
  const [pinned, { rows: relevant, warning }, lessons] = await Promise.all([
    prisma.memory.findMany({ where: { ...where, pinned: true }, orderBy: { number: "asc" } }),
    search(shelfOf(reader), run.contract.objective, reader.signal),
    prisma.memory.findMany({
      where: { ...where, kind: "lesson" },
      orderBy: { number: "desc" },
      take: 4 * BRIEFED.lessons,
    }),
  ]);
  const chosen: Row[] = [];
  for (const [rows, most] of [
    [pinned, Infinity],
    [relevant, BRIEFED.relevant],
    [lessons, BRIEFED.lessons],
  ] as const) {
    const others = notOvertaken(currentNotes(run.memories), rows).filter(
      ({ id }) => !chosen.some((row) => row.id === id),
    );
    chosen.push(...(await firstFresh(reader, others, most)).fresh);
  }
  const memories = fitting(chosen.map(servedOf), BRIEFED.characters);
  const omitted = chosen.filter((row) => row.pinned && !memories.some(({ id }) => id === row.id)).length;
  return { memories, ...(omitted > 0 && { omitted }), ...(warning && { warning }) };
}

function shelfOf({ settings, journal, recorder, vault }: Reader): Shelf {
  return { settings, database: journal.database, projectId: recorder.run.projectId, redact: vault.redact };
}

function snapshotOf({ store, recorder }: Reader): Snapshot {
  return { store, tree: recorder.run.tree };
}

async function staleAmong(reader: Reader, notes: Note[]): Promise<string[]> {
  const stale: string[] = [];
  for (const { id, files } of notes) if (files && !(await tiesHold(snapshotOf(reader), files))) stale.push(id);
  return stale;
}

async function firstFresh(reader: Reader, rows: Row[], most: number): Promise<{ fresh: Row[]; stale: number }> {
  const fresh: Row[] = [];
  let stale = 0;
  for (const row of rows) {
    if (fresh.length === most) break;
    if (await isFresh(reader, row)) fresh.push(row);
    else stale += 1;
  }
  return { fresh, stale };
}

/** Judged against this run's own files, since another branch may still have them as they were. */
async function isFresh(reader: Reader, row: Row): Promise<boolean> {
  const { prisma } = reader.journal.database;
  const { runId, tree, base, trial } = reader.recorder.run;
  const holds = (each: Pick<Row, "files">): Promise<boolean> => tiesHold(snapshotOf(reader), tiesOf(each));
  let fresh = await holds(row);
  if (!fresh) {
    const where = { successorId: row.id, status: "merged", doubt: null, files: { not: "[]" } };
    const duplicates = await prisma.memory.findMany({ where, orderBy: { notedAt: "desc" }, take: MAX_VOUCHERS });
    for (const duplicate of duplicates) fresh ||= await holds(duplicate);
  }
  // For the page. A run's own changes may never be accepted, so they do not count there.
  if (!trial && tree === base.tree && fresh !== (row.staleIn === null)) {
    await prisma.memory.update({ where: { id: row.id }, data: { staleIn: fresh ? null : runId } });
  }
  return fresh;
}

/** Whole memories only, as half a sentence can mislead. */
function fitting(memories: Served[], characters: number): Served[] {
  let room = characters;
  return memories.filter((memory) => {
    const { length } = searchTextOf(memory);
    if (length > room) return false;
    room -= length;
    return true;
  });
}
