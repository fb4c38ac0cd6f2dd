import { StringDecoder } from "node:string_decoder";
import type { OpenFile } from "../disk/open-folder";
import { chunksOf } from "../disk/reach";
import { describeSize, MAX_FILE_BYTES } from "../limits";
import { pace } from "../pace";
import { quotePath } from "../paths";
import { MAX_OUTPUT_BYTES, operate, refuse, succeed, whyNotText, withRegularFile, type FileResult } from "./operation";

const NEWLINE = 0x0a;

/** Up to `limit` lines, from the 1-based line `offset`. */
export async function readFile(
  folder: string,
  { path, offset = 1, limit = Infinity }: { path: string; offset?: number; limit?: number },
): Promise<FileResult> {
  if (!Number.isInteger(offset) || offset < 1) return refuse("offset is a line number, and the first line is 1.");
  if (!(limit >= 1)) return refuse("limit is a number of lines, at least 1.");
  return operate(folder, path, (root, raw) =>
    withRegularFile(root, raw, async (file) => {
      const name = quotePath(raw);
      const size = describeSize(file.stats.size);
      const [start] = chunksOf(file);
      if (!start) return succeed("[The file is empty.]");
      const kind = file.stats.size > MAX_FILE_BYTES ? "too large to read" : whyNotText(start);
      if (kind) return refuse(`${name} is ${kind} (${size}). Inspect it with run_command.`);

      const { text, totalLines } = await readFrom(file, offset);
      if (offset > totalLines) return refuse(`${name} ends at line ${totalLines}, before offset ${offset}.`);
      return succeed(page(text, offset, limit, totalLines));
    }),
  );
}

/** A little more than one output's worth of text from the given line on. */
async function readFrom(file: OpenFile, firstLine: number): Promise<{ text: string; totalLines: number }> {
  const kept: Buffer[] = [];
  let keptBytes = 0;
  let line = 1;
  let endsWithNewline = false;
  for (const chunk of chunksOf(file)) {
    let start = line >= firstLine ? 0 : chunk.length;
    for (let at = chunk.indexOf(NEWLINE); at !== -1; at = chunk.indexOf(NEWLINE, at + 1)) {
      if (++line === firstLine) start = at + 1;
    }
    if (start < chunk.length && keptBytes <= 2 * MAX_OUTPUT_BYTES) {
      kept.push(chunk.subarray(start, start + 2 * MAX_OUTPUT_BYTES));
      keptBytes += chunk.length - start;
    }
    endsWithNewline = chunk.at(-1) === NEWLINE;
    await pace();
  }
  const text = new TextDecoder("utf-8", { ignoreBOM: firstLine > 1 }).decode(Buffer.concat(kept));
  return { text, totalLines: endsWithNewline ? line - 1 : line };
}

function page(text: string, offset: number, limit: number, totalLines: number): string {
  const shown: string[] = [];
  let bytes = 0;
  for (const line of text.split(/(?<=\n)/)) {
    bytes += Buffer.byteLength(line);
    if (shown.length >= limit || bytes > MAX_OUTPUT_BYTES) break;
    shown.push(line);
  }
  const last = offset + Math.max(shown.length, 1) - 1;
  const goOn = last < totalLines ? ` Continue with offset ${last + 1}.` : "";
  if (shown.length === 0) {
    const cut = new StringDecoder().write(Buffer.from(text).subarray(0, MAX_OUTPUT_BYTES));
    return `${cut}\n[Line ${offset} of ${totalLines} is too long and was cut. See the rest with run_command.${goOn}]`;
  }
  return shown.join("") + (goOn && `[Lines ${offset}-${last} of ${totalLines}.${goOn}]`);
}
