import { decodeStrictly } from "@/server/base/decode";
import { BelayError } from "@/server/base/errors";

export const MAX_CONTRACT_BYTES = 256 * 1024;

export const TOO_LARGE = `the contract is larger than ${MAX_CONTRACT_BYTES / 1024} KiB. Move long text into a file in the workspace, and name that file in the contract.`;

const WHEN_TOO_LARGE = {
  policy: "Join rules, with lists or globs.",
  "tools file": "Split it into several.",
  workflow: "Move the contracts of its stages into files of their own.",
  "suite file": "Split the suite.",
  "settings file": "Move long text into a script beside it.",
  trigger: "Shorten it.",
  parameter: "Shorten it.",
};
export type FileKind = "contract" | keyof typeof WHEN_TOO_LARGE;

/** Other files are read as a contract is. This words a fault in the reading for the file at hand. */
export function about(kind: FileKind, message: string): string {
  if (kind === "contract") return message;
  if (message === TOO_LARGE)
    return `the ${kind} is larger than ${MAX_CONTRACT_BYTES / 1024} KiB. ${WHEN_TOO_LARGE[kind]}`;
  if (kind.endsWith(" file")) message = message.replace("one contract in a file", "one document in a file");
  return message.replace(/\b(the|a|one) contract\b/gi, `$1 ${kind}`);
}

/** The text of a contract file, without its byte-order mark. */
export function decodeContract(bytes: Uint8Array): string {
  if (bytes.length > MAX_CONTRACT_BYTES) throw new BelayError("bad_input", TOO_LARGE);
  const text = decodeStrictly(bytes);
  // UTF-32 and most binary files decode without an error, but to text with NULs in it.
  if (text === undefined || text.includes("\0")) {
    throw new BelayError("bad_input", "the contract is not UTF-8 or UTF-16 text. Save it as UTF-8.");
  }
  return text;
}
