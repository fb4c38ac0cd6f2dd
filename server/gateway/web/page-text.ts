import { oneLine } from "@/server/base/visible";
import { answerOf, startThread } from "@/server/machine/thread";
import type { Reply } from "@/server/outbound/exchange";

const MAX_READING_SECONDS = 15;
const SNIFFED_BYTES = 2048;
const BINARY_TYPE = /^((image(?!\/svg)|audio|video|font)\/|application\/(pdf|zip|gzip|wasm)$)/;
const BYTE_ORDER_MARKS = { "\xef\xbb\xbf": "utf-8", "\xff\xfe": "utf-16le", "\xfe\xff": "utf-16be" };

export interface PageText {
  text: string;
  /** Belay's own words on what it did to the body. */
  notes: string[];
}

/** A reply's body as a model can read it. */
export async function textOfPage({ url, headers, body, truncated }: Reply, signal: AbortSignal): Promise<PageText> {
  const contentType = headers["content-type"] ?? "";
  const type = contentType.replace(/;.*/, "").trim().toLowerCase();
  const start = Buffer.from(body.subarray(0, SNIFFED_BYTES)).toString("latin1");
  const isHtml = type ? /^(text\/html|application\/xhtml\+xml)$/.test(type) : /<(!doctype html|html)\b/i.test(start);
  const text = decode(body, [
    Object.entries(BYTE_ORDER_MARKS).find(([mark]) => start.startsWith(mark))?.[1],
    /charset\s*=\s*["']?([\w-]+)/i.exec(contentType)?.[1],
    isHtml ? /<meta[^<>]+charset\s*=\s*["']?(?!utf-16)([\w-]+)/i.exec(start)?.[1] : undefined,
    /^<\?xml[^<>]+encoding=["'](?!utf-16)([\w-]+)/i.exec(start)?.[1],
  ]);
  if (BINARY_TYPE.test(type) || start.startsWith("%PDF-") || text.slice(0, SNIFFED_BYTES).includes("\0")) {
    return {
      text: `${oneLine(type, 100) || "Binary data"}, ${truncated ? "over " : ""}${body.length} bytes`,
      notes: ["It is not text, so it is not shown. A command can download it, if workspace.network lists the host."],
    };
  }
  if (!isHtml) return { text, notes: [] };
  const thread = startThread("server/gateway/web/html-text.mjs", { html: text, url });
  const read = await answerOf<string>(thread, MAX_READING_SECONDS, signal).finally(() => thread.terminate());
  if (!read.ok) return { text, notes: ["Its HTML could not be turned into text, so this is its source."] };
  return { text: read.result, notes: read.result ? [] : ["It has no text. Scripts are not run."] };
}

/** In the first of `charsets` that is known, or else in UTF-8. */
function decode(body: Uint8Array, [charset, ...others]: (string | undefined)[]): string {
  if (charset === undefined && others.length > 0) return decode(body, others);
  try {
    // As a stream, it leaves out a character that was cut in half, and Node.js 20 reads Windows-1252 rightly.
    return new TextDecoder(charset).decode(body, { stream: true });
  } catch (error) {
    if (error instanceof RangeError) return decode(body, others);
    throw error;
  }
}
