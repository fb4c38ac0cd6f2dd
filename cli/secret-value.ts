import { isCancel, password } from "@clack/prompts";
import { decodeStrictly } from "@/server/base/decode";
import { BelayError } from "@/server/base/errors";
import { MAX_SECRET_BYTES } from "@/server/secrets/limits";
import { checkedValue } from "@/server/secrets/value";

/** From stdin, or from a hidden prompt. Undefined when the prompt is cancelled. */
export async function readSecretValue(name: string): Promise<string | undefined> {
  const written = process.stdin.isTTY
    ? await password({ message: `The value of ${name}`, output: process.stderr })
    : await pipedText(name);
  return isCancel(written) ? undefined : checkedValue(written, name);
}

async function pipedText(name: string): Promise<string> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of process.stdin) {
    bytes = Buffer.concat([bytes, chunk as Buffer]);
    // Enough to be refused for its size, however much follows.
    if (bytes.length > 4 * MAX_SECRET_BYTES) return bytes.toString();
  }
  // Any bytes may be piped here, so only a byte-order mark makes them UTF-16.
  const text = bytes.subarray(0, 2).includes(0) ? undefined : decodeStrictly(bytes);
  if (text !== undefined) return text;
  throw new BelayError(
    "bad_input",
    `The value of ${name} is not UTF-8 text. Save it as UTF-8, or encode it in base64.`,
  );
}
