// Lower case and free of look-alikes, so an id can be typed, and can name a branch or a folder anywhere.
const ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz";
const LENGTH = 14;

/** Not an import: pages reach this file through the pure core, and would get a stand-in that their content policy forbids. */
function nodeCrypto(): typeof import("node:crypto") {
  return process.getBuiltinModule("node:crypto");
}

export function newId(prefix: string): string {
  return idOf(prefix, nodeCrypto().randomBytes(LENGTH));
}

/** The same seed always gives the same id. */
export function derivedId(prefix: string, seed: string): string {
  return idOf(prefix, nodeCrypto().createHash("sha256").update(seed).digest().subarray(0, LENGTH));
}

function idOf(prefix: string, bytes: Uint8Array): string {
  return `${prefix}_${Array.from(bytes, (byte) => ALPHABET[byte % ALPHABET.length]).join("")}`;
}
