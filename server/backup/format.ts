import { createHash } from "node:crypto";
import type { FileHandle } from "node:fs/promises";
import { z } from "zod";
import { BelayError } from "@/server/base/errors";

// A backup is the line "belay-backup VERSION", then parts: the line "KIND NAME LENGTH" and that many bytes. The last
// part is `end`, whose name is the SHA-256 of everything before it.

const VERSION = 1;
const MARK = /^belay-backup (\d{1,6})\n/;
const HEADING = /^(manifest|key|rows|blob|end) ([!-~]{1,800}) (0|[1-9]\d{0,9})\n/;
const MAX_HEADING_BYTES = 830;
/** The most that Postgres holds in one value. */
const MAX_PART_BYTES = 1024 ** 3;

export const manifestSchema = z.object({
  createdAt: z.string(),
  migrations: z.array(z.string()),
  /** The columns of each table whose rows follow. */
  tables: z.record(z.string(), z.array(z.string())),
  /** The last value that each sequence gave. */
  sequences: z.record(z.string(), z.string()),
  /** Settings that gave the installation a key, which is therefore not in the backup. */
  keySettings: z.array(z.string()),
});
export type Manifest = z.infer<typeof manifestSchema>;

export interface Part {
  /** `rows` is a JSON list of some rows of the table `name`. */
  kind: "manifest" | "key" | "rows" | "blob";
  name: string;
  bytes: Uint8Array;
}

export async function* encodeParts(parts: AsyncIterable<Part> | Iterable<Part>): AsyncGenerator<Uint8Array> {
  const hash = createHash("sha256");
  const hashed = (bytes: Uint8Array): Uint8Array => (hash.update(bytes), bytes);
  yield hashed(Buffer.from(`belay-backup ${VERSION}\n`));
  for await (const { kind, name, bytes } of parts) {
    yield hashed(Buffer.from(`${kind} ${encodeURIComponent(name)} ${bytes.length}\n`));
    yield hashed(bytes);
  }
  yield Buffer.from(`end ${hash.digest("hex")} 0\n`);
}

/** Holds one part at a time. Only reading to the end proves that the parts were the ones written. */
export async function* decodeParts(file: FileHandle): AsyncGenerator<Part> {
  const { size } = await file.stat();
  const hash = createHash("sha256");
  let position = 0;
  const peek = async (length: number): Promise<Buffer> => {
    const wanted = Math.min(length, size - position);
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(wanted), 0, wanted, position);
    return buffer.subarray(0, bytesRead);
  };
  const pass = (bytes: Buffer): Buffer => {
    hash.update(bytes);
    position += bytes.length;
    return bytes;
  };

  const [mark, version] = MARK.exec((await peek(MAX_HEADING_BYTES)).toString("latin1")) ?? [];
  if (mark === undefined) throw refusal('is not a backup. Give a file that "belay backup" wrote.');
  if (Number(version) > VERSION) throw refusal(`has the newer format ${version}. Update Belay, then restore it.`);
  pass(Buffer.from(mark));
  for (;;) {
    const ahead = (await peek(MAX_HEADING_BYTES)).toString("latin1");
    const [heading, kind, name = "", length] = HEADING.exec(ahead) ?? [];
    if (heading === undefined) throw ahead.includes("\n") || ahead.length === MAX_HEADING_BYTES ? damaged() : cut();
    if (kind === "end") {
      if (ahead !== `end ${hash.digest("hex")} 0\n`) throw damaged();
      return;
    }
    pass(Buffer.from(heading));
    if (Number(length) > MAX_PART_BYTES) throw damaged();
    if (Number(length) > size - position) throw cut();
    yield { kind: kind as Part["kind"], name: nameOf(name), bytes: pass(await peek(Number(length))) };
  }
}

function nameOf(encoded: string): string {
  try {
    return decodeURIComponent(encoded);
  } catch {
    throw damaged();
  }
}

export function refusal(problem: string): BelayError {
  return new BelayError("bad_input", `Nothing was restored: the file ${problem}`);
}

export function damaged(): BelayError {
  return refusal("is damaged. Copy it again, or use another backup.");
}

function cut(): BelayError {
  return refusal("is cut short. Copy it again, or use another backup.");
}
