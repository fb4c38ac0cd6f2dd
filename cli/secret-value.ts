import { isUtf8 } from "node:buffer";
import { isCancel, password } from "@clack/prompts";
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
    if (bytes.length > 2 * MAX_SECRET_BYTES) return bytes.toString();
  }
  if (isUtf8(bytes)) return bytes.toString();
  throw new BelayError(
    "bad_input",
    `The value of ${name} is not UTF-8 text. Save it as UTF-8, or encode it in base64.`,
  );
}
