import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { decodeLeniently } from "@/server/base/decode";
import { BelayError, codeOf } from "@/server/base/errors";
import { looksLikePem } from "./keys";

const MAX_KEY_FILE_BYTES = 1024 * 1024;

/** The PEM that an option or a variable gives, as itself or as a file's path. A mistyped key is never repeated. */
export async function keyText(pemOrPath: string, givenAs: string): Promise<string> {
  if (looksLikePem(pemOrPath)) return pemOrPath;
  const bytes = await buffer(createReadStream(pemOrPath, { end: MAX_KEY_FILE_BYTES })).catch((error: unknown) => {
    const problem = `${givenAs} is neither a PEM nor a file that can be read (${codeOf(error)}).`;
    throw new BelayError("bad_input", `${problem} Give the key's file, or its text.`);
  });
  if (bytes.length > MAX_KEY_FILE_BYTES) {
    throw new BelayError("bad_input", `${givenAs} names a file of over 1 MB. Give a file that holds only keys.`);
  }
  return decodeLeniently(bytes);
}
