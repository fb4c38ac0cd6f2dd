import { sha256 } from "@/server/base/digest";

const MAX_NAME_LENGTH = 64;
const DIGEST_LENGTH = 8;
const SUFFIXED = new RegExp(`_[0-9a-f]{${DIGEST_LENGTH}}$`);

/**
 * `SERVER__TOOL`, as every provider takes it. It depends on no other tool, so a rule or an approval that names it never
 * comes to mean another one. A name that had to change, or could be mistaken for another, ends in a digest of the real one.
 */
export function offeredName(server: string, tool: string): string {
  const plain = `${server}__${tool}`;
  const safe = plain.replace(/[^\w-]/g, "_").replace(/^(?![A-Za-z_])/, "_");
  const isAmbiguous = plain.indexOf("__") !== server.length || SUFFIXED.test(plain);
  if (safe === plain && plain.length <= MAX_NAME_LENGTH && !isAmbiguous) return plain;
  const digest = sha256(JSON.stringify([server, tool])).slice(0, DIGEST_LENGTH);
  return `${safe.slice(0, MAX_NAME_LENGTH - DIGEST_LENGTH - 1)}_${digest}`;
}
