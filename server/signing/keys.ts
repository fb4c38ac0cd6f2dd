import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject } from "node:crypto";
import { sha256 } from "@/server/base/digest";
import { BelayError } from "@/server/base/errors";

export interface PublicKey {
  /** The SHA-256 of the key as DER SubjectPublicKeyInfo, in hex. */
  id: string;
  pem: string;
  publicKey: KeyObject;
}

export interface SigningKey extends PublicKey {
  privateKey: KeyObject;
}

const PEM_BLOCK = /-----BEGIN ([A-Z0-9 ]{1,40})-----([^-]*)-----END \1-----/g;
const MAKE_ONE = 'Make one with "openssl genpkey -algorithm ed25519".';
const GET_ONE = 'Give the PEM that "belay key" prints.';

export function looksLikePem(text: string): boolean {
  return text.includes("-----BEGIN ");
}

export function newSigningKeyPem(): string {
  return generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" }).toString();
}

/** Reads an Ed25519 private key in PKCS #8 PEM. No message repeats any of the text. */
export function loadSigningKey(pem: string): SigningKey {
  const refuse = (problem: string): BelayError =>
    new BelayError("bad_input", `The signing key ${problem}. ${MAKE_ONE}`);
  const blocks = pemBlocks(pem);
  const [block, second] = blocks.filter(({ label }) => label.endsWith("PRIVATE KEY"));
  if (!block) throw refuse(blocks.length > 0 ? "holds no private key" : "is not a PEM private key");
  if (second) throw refuse("holds more than one private key");
  if (block.label !== "PRIVATE KEY") throw refuse(`is an ${block.label}, not an unencrypted Ed25519 key in PKCS #8`);
  const privateKey = unlessDamaged(() => createPrivateKey({ key: block.der, format: "der", type: "pkcs8" }));
  if (!privateKey) throw refuse("is damaged");
  if (privateKey.asymmetricKeyType !== "ed25519") throw refuse(`is ${privateKey.asymmetricKeyType}, not Ed25519`);
  return { ...described(createPublicKey(privateKey)), privateKey };
}

/** Reads one or more Ed25519 public keys. Text between the PEM blocks is ignored. */
export function loadPublicKeys(pems: string): PublicKey[] {
  const refuse = (problem: string): BelayError => new BelayError("bad_input", `The key ${problem}. ${GET_ONE}`);
  const blocks = pemBlocks(pems);
  if (blocks.length === 0) throw refuse("is not a PEM public key");
  return blocks.map(({ label, der }) => {
    if (label !== "PUBLIC KEY") throw refuse(`is of the kind "${label}", not a public key`);
    const publicKey = unlessDamaged(() => createPublicKey({ key: der, format: "der", type: "spki" }));
    if (!publicKey) throw refuse("is damaged");
    if (publicKey.asymmetricKeyType !== "ed25519") throw refuse(`is ${publicKey.asymmetricKeyType}, not Ed25519`);
    return described(publicKey);
  });
}

/** On its way through a CI secret or a shell, a PEM's line ends often become spaces or a written `\n`. */
function pemBlocks(text: string): { label: string; der: Buffer }[] {
  return Array.from(text.matchAll(PEM_BLOCK), ([, label = "", body = ""]) => ({
    label,
    der: Buffer.from(body.replace(/\\[rn]|\s/g, ""), "base64"),
  }));
}

function described(publicKey: KeyObject): PublicKey {
  return {
    id: sha256(publicKey.export({ type: "spki", format: "der" })),
    pem: publicKey.export({ type: "spki", format: "pem" }).toString(),
    publicKey,
  };
}

function unlessDamaged(read: () => KeyObject): KeyObject | undefined {
  try {
    return read();
  } catch {
    // OpenSSL's own message names only the routine that gave up.
    return undefined;
  }
}
