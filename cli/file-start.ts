import { createReadStream, existsSync } from "node:fs";
import type { Readable } from "node:stream";

/** `-` is standard input, unless a file has that name. */
export function isStdin(file: string): boolean {
  return file === "/dev/stdin" || (file === "-" && !existsSync(file));
}

/** The file, or its first `limit` bytes and a few more, which is enough to refuse one of any size. */
export async function readStart(file: string, limit: number): Promise<Buffer> {
  // Opening /dev/stdin fails when it is a socket, as it is under a program that Node started.
  const stream: Readable = isStdin(file) ? process.stdin : createReadStream(file, { end: limit });
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    if ((size += chunk.length) > limit) break;
  }
  return Buffer.concat(chunks);
}
