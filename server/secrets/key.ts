import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { decodeLeniently } from "@/server/base/decode";
import { sha256 } from "@/server/base/digest";
import { BelayError, codeOf, messageOf } from "@/server/base/errors";
import { ensureHomeFolder } from "@/server/machine/home";
import { readOrMakePrivateFile } from "@/server/machine/private-file";
import type { Settings } from "@/server/machine/settings";

const KEY_BYTES = 32;
const VARIABLE = "BELAY_ENCRYPTION_KEY";

export interface EncryptionKey {
  /** Kept beside what it encrypts, to tell another key from damage. */
  id: string;
  bytes: Buffer;
}

/** Where the key comes from, for a message. */
export function keySourceOf(settings: Settings): string {
  return settings.env[VARIABLE]?.trim() ? VARIABLE : join(settings.home, "keys", "encryption.key");
}

/** Undefined when there is none. Reading never makes one, so a lost file is not papered over. */
export async function existingKey(settings: Settings): Promise<EncryptionKey | undefined> {
  const source = keySourceOf(settings);
  if (source === VARIABLE) return parseKey(settings.env[VARIABLE] ?? "", source);
  const bytes = await readFile(source).catch((cause: unknown) => {
    if (codeOf(cause) === "ENOENT") return undefined;
    throw new BelayError("setup", `Cannot read the encryption key (${messageOf(cause)}). Check its permissions.`);
  });
  return bytes && parseKey(decodeLeniently(bytes), source);
}

export async function existingOrNewKey(settings: Settings): Promise<EncryptionKey> {
  const existing = await existingKey(settings);
  if (existing) return existing;
  ensureHomeFolder(settings, "keys");
  const file = keySourceOf(settings);
  return parseKey(await readOrMakePrivateFile(file, () => `${randomBytes(KEY_BYTES).toString("base64")}\n`), file);
}

function parseKey(written: string, source: string): EncryptionKey {
  const text = written.trim();
  const encoding = /^[\da-f]{64}$/i.test(text) ? "hex" : /^[\w+/-]{43}=?$/.test(text) ? "base64" : undefined;
  if (!encoding) {
    const fix = 'Restore it, or make a first one with "openssl rand -base64 32".';
    throw new BelayError("setup", `${source} is not ${KEY_BYTES} bytes in base64 or hex. ${fix}`);
  }
  const bytes = Buffer.from(text, encoding);
  return { id: sha256(`belay key id ${bytes.toString("hex")}`).slice(0, 12), bytes };
}
