import { BelayError } from "@/server/base/errors";
import { visible } from "@/server/base/visible";
import { decodeText } from "@/server/project/text";
import { describeSize } from "@/server/workspace/limits";
import { unreadable } from "./contract-file";
import { readStart } from "./file-start";
import { tell } from "./output";

export async function readBytes(file: string, limit: number): Promise<Buffer> {
  const bytes = await readStart(file, limit).catch((error: unknown) => Promise.reject(unreadable(file, error)));
  if (bytes.length <= limit) return bytes;
  throw new BelayError("bad_input", `${file} is over the limit of ${describeSize(limit)}. Split it, or leave it out.`);
}

/** Prose, as an editor on any system saves it. */
export async function readProse(file: string, limit: number): Promise<string> {
  const decoded = decodeText(await readBytes(file, limit));
  if (!decoded || decoded.text.startsWith("%PDF-")) {
    throw new BelayError("bad_input", `${file} is a binary file. Save it as Markdown or plain text.`);
  }
  if (decoded.isGuessed) tell(visible(`warning: ${file} is not UTF-8, and was read as Windows-1252.`));
  return decoded.text;
}
