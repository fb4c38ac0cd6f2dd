import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";
import type { EncryptionKey } from "./key";

const CIPHER = "aes-256-gcm";
const VERSION = "v1";
const NONCE_BYTES = 12;
const TAG = { authTagLength: 16 };

export type Unsealed = { ok: true; value: string } | { ok: false; cause: "no_key" | "other_key" | "altered" };

/** `context` is not stored, and must be the same to unseal. So a sealed value cannot be moved to another use. */
export function seal(key: EncryptionKey, value: string, context: unknown[]): string {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, key.bytes, nonce, TAG).setAAD(Buffer.from(JSON.stringify(context)));
  const body = Buffer.concat([cipher.update(value), cipher.final()]);
  return [VERSION, key.id, ...[nonce, body, cipher.getAuthTag()].map((part) => part.toString("base64url"))].join(".");
}

export function unseal(key: EncryptionKey | undefined, sealed: string, context: unknown[]): Unsealed {
  if (!key) return { ok: false, cause: "no_key" };
  const [version, keyId, ...parts] = sealed.split(".");
  const [nonce, body, tag] = parts.map((part) => Buffer.from(part, "base64url"));
  if (version !== VERSION || !nonce || !body || !tag) return { ok: false, cause: "altered" };
  if (keyId !== key.id) return { ok: false, cause: "other_key" };
  try {
    const decipher = createDecipheriv(CIPHER, key.bytes, nonce, TAG);
    decipher.setAAD(Buffer.from(JSON.stringify(context))).setAuthTag(tag);
    return { ok: true, value: Buffer.concat([decipher.update(body), decipher.final()]).toString() };
  } catch {
    return { ok: false, cause: "altered" };
  }
}

/** Says why `what` cannot be read, and how to get it back. */
export function whyUnreadable(what: string, { cause }: Unsealed & { ok: false }, keySource: string): string {
  if (cause === "altered") return `${what} was changed in the database, and cannot be decrypted.`;
  const problem = cause === "no_key" ? `${keySource} is missing` : `${keySource} is not the key that encrypted it`;
  return `${what} cannot be decrypted: ${problem}. Restore that key; several machines share it through BELAY_ENCRYPTION_KEY.`;
}
