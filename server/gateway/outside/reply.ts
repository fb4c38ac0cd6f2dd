import type { Reply } from "@/server/outbound/exchange";
import type { Vault } from "@/server/secrets/vault";
import { isTooDeep, MAX_JSON_DEPTH } from "./json";

export const MAX_REPLY_BYTES = 1024 * 1024;

const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const BINARY_TYPE = /^(image\/(?!svg)|audio\/|video\/|font\/|application\/(pdf|zip|gzip)\b)/i;

/** A reply with its secrets taken out. */
export interface ReadReply {
  status: number;
  headers: Record<string, string>;
  text?: string;
  /** The text as JSON, or else the text. */
  body?: unknown;
  /** In place of `text` and `body`: a sentence on why they were left out. */
  leftOut?: string;
}

export function isSuccess(status: number): boolean {
  return status >= 200 && status < 300;
}

export function readReply(reply: Reply, vault: Pick<Vault, "redact">): ReadReply {
  const redacted = Object.entries(reply.headers).map(([name, value]) => [name, vault.redact(value)] as const);
  const head = { status: reply.status, headers: Object.fromEntries(redacted) };
  const without = (why: string): ReadReply => ({ ...head, leftOut: `Its body ${why}, and was left out.` });
  // A body that was cut could end in half a secret, which no redaction would find.
  if (reply.truncated) return without("is over 1 MiB");
  const decoded = decode(reply.body, reply.headers["content-type"] ?? "");
  if (decoded === undefined) return without(`is ${reply.body.length} bytes that are not text`);

  const text = vault.redact(decoded);
  const json = parseJson(text);
  if (!json) return { ...head, text, body: text };
  if (isTooDeep(json.value)) return without(`is JSON nested more than ${MAX_JSON_DEPTH} deep`);
  const clean = text.replace(JSON_TOKEN, (token) => withoutEscapedSecrets(token, vault));
  return { ...head, text: clean, body: JSON.parse(clean.replace(JSON_TOKEN, quoteIfInexact)) };
}

function decode(bytes: Uint8Array, contentType: string): string | undefined {
  if (bytes.length > 0 && BINARY_TYPE.test(contentType)) return undefined;
  const marked = { "255,254": "utf-16le", "254,255": "utf-16be", "239,187": "utf-8" }[bytes.subarray(0, 2).join()];
  const declared = /charset="?([\w-]+)/i.exec(contentType)?.[1];
  const text =
    decodeAs(marked ?? declared ?? "utf-8", bytes) ?? decodeAs("utf-8", bytes) ?? decodeAs("windows-1252", bytes);
  return text?.includes("\0") ? undefined : text;
}

function decodeAs(charset: string, bytes: Uint8Array): string | undefined {
  try {
    return new TextDecoder(charset, { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

function parseJson(text: string): { value: unknown } | undefined {
  try {
    return { value: JSON.parse(text) };
  } catch {
    return undefined;
  }
}

/** JSON may spell any character of a secret as an escape. */
function withoutEscapedSecrets(token: string, vault: Pick<Vault, "redact">): string {
  if (!token.includes("\\")) return token;
  const value = JSON.parse(token) as string;
  const redacted = vault.redact(value);
  return redacted === value ? token : JSON.stringify(redacted);
}

/** A 64-bit id would be rounded as a number, and a confirmation or an undo would then name another record. */
function quoteIfInexact(token: string): string {
  return /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token;
}
