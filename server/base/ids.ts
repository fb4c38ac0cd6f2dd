import { randomBytes } from "node:crypto";

// Lower case and free of look-alikes, so an id can be typed, and can name a branch or a folder anywhere.
const ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz";
const LENGTH = 14;

export function newId(prefix: string): string {
  return `${prefix}_${Array.from(randomBytes(LENGTH), (byte) => ALPHABET[byte % ALPHABET.length]).join("")}`;
}
