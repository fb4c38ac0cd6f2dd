import { BelayError } from "@/server/base/errors";
import { oneLine, visible } from "@/server/base/visible";
import { MEMORY_STATUSES, type MemoryStatus } from "@/server/run/memory";
import type { MemoryView } from "@/server/run/memory-view";
import { withConnection, type Api } from "../connect";
import { EXIT } from "../exit";
import { print, printJson, table, tell, type JsonOption } from "../output";
import type { ProjectOption } from "../project-option";

const MAX_LISTED = 200;
const LINE_CHARACTERS = 120;

type Options = JsonOption & ProjectOption;
type Writing = Options & { kind: MemoryView["kind"]; reason?: string; topic?: string };
type Listing = Options & { status: MemoryStatus | "all"; kind?: MemoryView["kind"]; run?: string; notes?: boolean };

export function list({ json, project, status, kind, run: runId, notes }: Listing): Promise<number> {
  return withConnection(async ({ api }) => {
    const { items, nextCursor } = await api.memory.list.query({
      project,
      scope: notes ? "run" : "project",
      status: status === "all" ? [...MEMORY_STATUSES] : [status],
      kind,
      runId,
      limit: MAX_LISTED,
    });
    if (json) printJson(items);
    else if (items.length === 0) print('No memory matches. Runs leave them, and "belay memory add TEXT" writes one.');
    // Nobody should accept what they have seen only the start of.
    else print(status === "waiting" ? items.map(detailOf).join("\n\n") : table(items.map(rowOf)));
    if (nextCursor) tell(`belay: These are the newest ${MAX_LISTED}. "belay memory search" finds older ones.`);
    if (json || status !== "active") return EXIT.ok;
    for (const { name, count } of (await api.memory.waiting.query()).items) {
      tell(
        `belay: Waiting for a person in ${oneLine(name)}: ${count}. "belay memory list --status waiting" shows them.`,
      );
    }
    return EXIT.ok;
  });
}

export async function search(words: string[], { json, project }: Options): Promise<number> {
  const query = words.join(" ");
  const { items, warning } = await withConnection(({ api }) => api.memory.search.query({ project, query }));
  if (warning) tell(`belay: warning: ${oneLine(warning)}`);
  if (json) printJson(items);
  else print(table(items.map(rowOf)) || "Nothing is remembered about that.");
  return EXIT.ok;
}

export function show(id: string, { json, project }: Options): Promise<number> {
  return printing(json, (api) => api.memory.get.query({ project, id }));
}

export function add(text: string, { json, pin, ...fields }: Writing & { pin?: boolean }): Promise<number> {
  return printing(json, (api) => api.memory.add.mutate({ ...fields, text, pinned: pin }));
}

export function edit(
  id: string,
  { json, project, ...changes }: Partial<Writing> & { text?: string; untie?: boolean },
): Promise<number> {
  if (Object.keys(changes).length === 0) {
    throw new BelayError("bad_input", "Say what to change, with --text, --reason, --topic, --kind or --untie.");
  }
  return printing(json, (api) => api.memory.edit.mutate({ ...changes, project, id }));
}

export function changing(
  verb: "accept" | "refuse" | "retire" | "pin" | "unpin",
): (id: string, options: Options) => Promise<number> {
  return (id, { json, project }) =>
    printing(json, ({ memory }) =>
      verb === "pin" || verb === "unpin"
        ? memory.pin.mutate({ project, id, pinned: verb === "pin" })
        : memory[verb].mutate({ project, id }),
    );
}

export function embed({ json, project }: Options): Promise<number> {
  return withConnection(async ({ api }) => {
    let round = await api.memory.embed.mutate({ project });
    let { embedded } = round;
    // A round that gains nothing would never end the loop.
    while (round.left > 0 && round.embedded > 0) {
      tell(`belay: ${embedded} embedded, ${round.left} to go...`);
      round = await api.memory.embed.mutate({ project });
      embedded += round.embedded;
    }
    const found = round.indexed ? "pgvector indexes them" : "With no pgvector, a search scans them";
    if (json) printJson({ ...round, embedded });
    else print(`${round.embedder} gave vectors to ${embedded}, and ${round.left} have none. ${found}.`);
    return round.left === 0 ? EXIT.ok : EXIT.failed;
  });
}

async function printing(json: boolean | undefined, ask: (api: Api) => Promise<MemoryView>): Promise<number> {
  const memory = await withConnection(({ api }) => ask(api));
  if (json) printJson(memory);
  else print(detailOf(memory));
  return EXIT.ok;
}

function rowOf(memory: MemoryView): string[] {
  return [memory.id, memory.kind, standingOf(memory), oneLine(memory.text, LINE_CHARACTERS)];
}

function standingOf({ scope, status, pinned, staleIn }: MemoryView): string {
  return [status, scope === "run" && "run only", pinned && "pinned", staleIn && "stale"].filter(Boolean).join(", ");
}

function detailOf(memory: MemoryView): string {
  const { id, kind, text, source, changed, notedAt } = memory;
  const facts = {
    Reason: memory.reason,
    Topic: memory.topic,
    Files: memory.files.join(", "),
    Source: `${source ? `event ${source.seq} of ${source.runId}` : "a person"}, on ${notedAt.slice(0, 10)}`,
    Duplicates: memory.duplicates > 0 && String(memory.duplicates),
    "Waits because": memory.waitsBecause,
    "Would replace": memory.wouldReplace.map((rival) => `${rival.id} (${rival.text})`).join(", "),
    Successor: memory.successorId,
    "Stale in": memory.staleIn,
    Changed: changed && `by ${changed.by.name}, on ${changed.at.slice(0, 10)}`,
  };
  const rows = Object.entries(facts).flatMap(([name, value]) => (value ? [[`  ${name}`, oneLine(value)]] : []));
  return `${id}  ${kind}  ${standingOf(memory)}\n${visible(text).replace(/^/gm, "  > ")}\n${table(rows)}`;
}
