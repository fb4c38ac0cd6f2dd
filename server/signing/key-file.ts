import { randomUUID } from "node:crypto";
import { link, open, readFile, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { BelayError, codeOf, messageOf } from "@/server/base/errors";
import { ensureHomeFolder } from "@/server/machine/home";
import type { Settings } from "@/server/machine/settings";
import { keyText } from "./key-text";
import { loadSigningKey, newSigningKeyPem, type SigningKey } from "./keys";

/** The key that BELAY_SIGNING_KEY gives, or else the one under BELAY_HOME, which is made on first use. */
export async function signingKeyOf(settings: Settings): Promise<SigningKey> {
  const supplied = suppliedKey(settings);
  const file = supplied ? undefined : keyFile(settings);
  try {
    return loadSigningKey(file ? await readOrMake(file) : await keyText(supplied, "Its value"));
  } catch (cause) {
    throw new BelayError("setup", `Cannot sign with ${file ?? "BELAY_SIGNING_KEY"}. ${messageOf(cause)}`, { cause });
  }
}

/** Puts a new key in the place of the one under BELAY_HOME, whose private half is then gone. */
export async function replaceSigningKey(settings: Settings): Promise<SigningKey> {
  if (suppliedKey(settings)) {
    throw new BelayError("conflict", "BELAY_SIGNING_KEY supplies the key. To rotate it, set that to a new key.");
  }
  return loadSigningKey(await writeNewKey(keyFile(settings), rename));
}

function suppliedKey({ env }: Settings): string {
  return env.BELAY_SIGNING_KEY?.trim() ?? "";
}

function keyFile(settings: Settings): string {
  return join(ensureHomeFolder(settings, "keys"), "signing.pem");
}

async function readOrMake(file: string): Promise<string> {
  try {
    return await readFile(file, "utf8");
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw error;
  }
  // A link never replaces a file, so of several processes that start at once, all use the first one's key.
  await writeNewKey(file, link).catch((error: unknown) => {
    if (codeOf(error) !== "EEXIST") throw error;
  });
  return readFile(file, "utf8");
}

/** The key is whole and on the disk before it gets its name. */
async function writeNewKey(file: string, name: (draft: string, file: string) => Promise<void>): Promise<string> {
  const pem = newSigningKeyPem();
  const draft = `${file}.${randomUUID()}`;
  try {
    const handle = await open(draft, "wx", 0o600);
    await handle
      .writeFile(pem)
      .then(() => handle.sync())
      .finally(() => handle.close());
    await name(draft, file);
    const folder = await open(dirname(file));
    await folder.sync().finally(() => folder.close());
    return pem;
  } finally {
    await rm(draft, { force: true });
  }
}
