import { rename } from "node:fs/promises";
import { join } from "node:path";
import { BelayError, messageOf } from "@/server/base/errors";
import { ensureHomeFolder } from "@/server/machine/home";
import { readOrMakePrivateFile, writePrivateFile } from "@/server/machine/private-file";
import type { Settings } from "@/server/machine/settings";
import { keyText } from "./key-text";
import { loadSigningKey, newSigningKeyPem, type SigningKey } from "./keys";

/** The key that BELAY_SIGNING_KEY gives, or else the one under BELAY_HOME, which is made on first use. */
export async function signingKeyOf(settings: Settings): Promise<SigningKey> {
  const supplied = suppliedKey(settings);
  const file = supplied ? undefined : keyFile(settings);
  try {
    return loadSigningKey(
      file ? await readOrMakePrivateFile(file, newSigningKeyPem) : await keyText(supplied, "Its value"),
    );
  } catch (cause) {
    throw new BelayError("setup", `Cannot sign with ${file ?? "BELAY_SIGNING_KEY"}. ${messageOf(cause)}`, { cause });
  }
}

/** Puts a new key in the place of the one under BELAY_HOME, whose private half is then gone. */
export async function replaceSigningKey(settings: Settings): Promise<SigningKey> {
  if (suppliedKey(settings)) {
    throw new BelayError("conflict", "BELAY_SIGNING_KEY supplies the key. To rotate it, set that to a new key.");
  }
  const pem = newSigningKeyPem();
  await writePrivateFile(keyFile(settings), pem, rename);
  return loadSigningKey(pem);
}

function suppliedKey({ env }: Settings): string {
  return env.BELAY_SIGNING_KEY?.trim() ?? "";
}

function keyFile(settings: Settings): string {
  return join(ensureHomeFolder(settings, "keys"), "signing.pem");
}
