import { generateKeyPairSync } from "node:crypto";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { readSettings } from "@/server/machine/settings";
import { folderWith } from "@/server/machine/testing/folders";
import { replaceSigningKey, signingKeyOf } from "./key-file";
import { loadPublicKeys, loadSigningKey, newSigningKeyPem } from "./keys";
import { newKey } from "./testing/signed-run";

const pem = newSigningKeyPem();
const key = loadSigningKey(pem);
const ec = generateKeyPairSync("ec", { namedCurve: "P-256" });

it.each(["\r\n", " ", "\\n"])("reads keys with a BOM, whose lines end in %j", (ending) => {
  const other = newKey();
  const mangled = (text) => `\ufeff${text.replaceAll("\n", ending)}`;
  expect(loadSigningKey(mangled(pem)).id).toBe(key.id);
  expect(loadPublicKeys(mangled(key.pem + other.pem)).map(({ id }) => id)).toEqual([key.id, other.id]);
});

it("says why a key is of no use", () => {
  const encrypted = key.privateKey.export({ type: "pkcs8", format: "pem", cipher: "aes-256-cbc", passphrase: "x" });
  expect(() => loadSigningKey(ec.privateKey.export({ type: "pkcs8", format: "pem" }))).toThrow("is ec, not Ed25519");
  expect(() => loadSigningKey(encrypted)).toThrow("ENCRYPTED");
  expect(() => loadSigningKey(key.pem)).toThrow("holds no private key");
  expect(() => loadSigningKey(pem.replace("MC4C", ""))).toThrow("is damaged");
  expect(() => loadPublicKeys(pem)).toThrow("not a public key");
  expect(() => loadPublicKeys(ec.publicKey.export({ type: "spki", format: "pem" }))).toThrow("not Ed25519");
});

it("makes one key, for its owner alone, when many ask at once", async () => {
  const settings = readSettings({ BELAY_HOME: folderWith() });
  const keys = await Promise.all(Array.from({ length: 16 }, () => signingKeyOf(settings)));
  expect(new Set(keys.map(({ id }) => id)).size).toBe(1);
  expect(readdirSync(join(settings.home, "keys"))).toEqual(["signing.pem"]);
  expect(statSync(join(settings.home, "keys/signing.pem")).mode & 0o777).toBe(0o600);
});

it("takes the operator's key as a path or as text, and neither replaces nor repeats it", async () => {
  const home = folderWith({ "mine.pem": pem });
  const settingsWith = (value) => readSettings({ BELAY_HOME: home, BELAY_SIGNING_KEY: value });
  for (const value of [pem, join(home, "mine.pem")]) expect((await signingKeyOf(settingsWith(value))).id).toBe(key.id);
  await expect(replaceSigningKey(settingsWith(pem))).rejects.toThrow("BELAY_SIGNING_KEY supplies the key");
  const body = pem.split("\n")[1];
  const { message } = await signingKeyOf(settingsWith(body)).catch((error) => error);
  expect(message).toContain("neither a PEM nor a file");
  expect(message).not.toContain(body);
  expect(readdirSync(home)).toEqual(["mine.pem"]);
});
