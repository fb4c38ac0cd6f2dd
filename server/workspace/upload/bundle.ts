import { BelayError } from "@/server/base/errors";
import { streamGit } from "../git/command";
import type { HashName, Objects } from "../git/objects";

// A git bundle is a text header, an empty line and a pack. See gitformat-bundle(5).

const MAX_HEADER_BYTES = 1024 * 1024;
const SIGNATURE = /^# v[23] git bundle\n/;
const SIGNATURE_BYTES = "# v2 git bundle\n".length;
const MAKE_ONE = 'Make one with "git bundle create FILE HEAD".';

export interface Bundle {
  hash: HashName;
  /** Commit ids, by the ref's name. */
  refs: Map<string, string>;
  pack: AsyncIterable<Buffer>;
}

/** A bundle of the commits, which must have no parents that `objects` lacks. */
export async function* writeBundle(objects: Objects, refs: Map<string, string>): AsyncGenerator<Buffer> {
  const lines = [...refs].map(([name, id]) => `${id} ${name}\n`);
  yield Buffer.from(`# v3 git bundle\n@object-format=${objects.hash}\n${lines.join("")}\n`);
  const wanted = [...refs.values()].map((id) => `${id}\n`).join("");
  yield* streamGit(objects.context, ["pack-objects", "--stdout", "--quiet", "--revs", "--window=0"], wanted);
}

/** Reads as far as the end of the header. The pack streams on from there. */
export async function readBundle(bytes: AsyncIterable<Buffer>): Promise<Bundle> {
  const chunks = bytes[Symbol.asyncIterator]();
  let start = Buffer.alloc(0);
  while (!start.includes("\n\n")) {
    const next = await chunks.next();
    if (!next.done) start = Buffer.concat([start, next.value]);
    const isOther = start.length >= SIGNATURE_BYTES && !SIGNATURE.test(start.toString("latin1", 0, SIGNATURE_BYTES));
    if (next.done || isOther) throw bundleRefusal(`is not a git bundle. ${MAKE_ONE}`);
    if (start.length > MAX_HEADER_BYTES && !start.includes("\n\n"))
      throw bundleRefusal(`lists too many refs. ${MAKE_ONE}`);
  }
  const end = start.indexOf("\n\n");
  async function* pack(): AsyncGenerator<Buffer> {
    yield start.subarray(end + 2);
    for (let next = await chunks.next(); !next.done; next = await chunks.next()) yield next.value;
  }
  return { ...parseHeader(start.toString("utf8", 0, end + 1)), pack: pack() };
}

function parseHeader(header: string): Omit<Bundle, "pack"> {
  if (!SIGNATURE.test(header)) throw bundleRefusal(`is not a git bundle. ${MAKE_ONE}`);
  const lines = header.split("\n").slice(1, -1);
  const hash = lines.includes("@object-format=sha256") ? "sha256" : "sha1";
  const refs = new Map<string, string>();
  for (const line of lines.filter((each) => each !== `@object-format=${hash}`)) {
    if (/^[-@]/.test(line)) throw bundleRefusal(`holds only a part of its history or files. ${MAKE_ONE}`);
    const [, id = "", name = ""] = /^([0-9a-f]+) (\P{Cc}+)$/u.exec(line) ?? [];
    if (id.length !== (hash === "sha1" ? 40 : 64)) throw bundleRefusal(`has a damaged header. ${MAKE_ONE}`);
    refs.set(name, id);
  }
  return { hash, refs };
}

export function bundleRefusal(problem: string): BelayError {
  return new BelayError("bad_input", `The upload ${problem}`);
}
