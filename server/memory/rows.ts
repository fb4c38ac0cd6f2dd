import { sha256 } from "@/server/base/digest";
import { newId } from "@/server/base/ids";
import { visible } from "@/server/base/visible";
import type { Memory as Row } from "@/server/database/generated/client";
import { topicOf, wordingOf, type MemoryStatus, type Served } from "@/server/run/memory";
import type { FileTie, Memory } from "@/server/run/records";
import type { Transaction } from "./shelf";

export type { Row };

export type NewRow = Written &
  Pick<Row, "projectId" | "scope" | "runId" | "seq" | "notedAt"> & { status: MemoryStatus };

type Written = Pick<Row, "kind" | "text" | "reason" | "digest" | "topic" | "replaces" | "files">;

/** Spells out what a person who approves it could not see, and what a text column cannot hold. */
function storable(text: string): string {
  return visible(text)
    .replace(/\p{Cs}/gu, "\ufffd")
    .trim();
}

export function columnsOf(memory: Memory): Written {
  const topic = topicOf(memory);
  return {
    kind: memory.kind,
    text: storable(memory.text),
    reason: storable(memory.reason ?? "") || null,
    digest: sha256(wordingOf(memory.text)).slice(0, 32),
    topic: topic === undefined ? null : storable(topic),
    replaces: memory.replaces ?? null,
    files: JSON.stringify(memory.files ?? []),
  };
}

/** Gives the ids in order. A source event that already has its row is left as it is. */
export async function insertRows(tx: Transaction, rows: NewRow[]): Promise<string[]> {
  const ids = rows.map(() => newId("mem"));
  const json = JSON.stringify(rows.map((row, index) => ({ ...row, id: ids[index] })));
  await tx.$executeRaw`
    INSERT INTO memories (id, project_id, scope, status, kind, text, reason, digest, topic, replaces, files, run_id, seq, noted_at)
    SELECT * FROM json_to_recordset(${json}::json) AS given (id text, "projectId" text, scope text, status text, kind text,
      text text, reason text, digest text, topic text, replaces text, files text, "runId" text, seq int, "notedAt" timestamptz)
    ON CONFLICT (run_id, seq) DO NOTHING`;
  return ids;
}

export function tiesOf({ files }: Pick<Row, "files">): FileTie[] {
  return JSON.parse(files) as FileTie[];
}

export function servedOf({ id, kind, text, reason, topic, pinned, files }: Row): Served {
  const tiedTo = tiesOf({ files }).map(({ path }) => path);
  return {
    id,
    kind: kind as Memory["kind"],
    text,
    ...(reason && { reason }),
    ...(topic && { topic }),
    ...(pinned && { pinned }),
    ...(tiedTo.length > 0 && { tiedTo }),
  };
}
