import { sign, verify } from "node:crypto";
import { z } from "zod";
import { decodeLeniently } from "@/server/base/decode";
import { parseJson } from "@/server/base/json";
import type { Receipt } from "@/server/receipt/receipt";
import type { PublicKey, SigningKey } from "./keys";
import { canonicalJson, readStatement, statementOf, type Statement } from "./statement";

const PAYLOAD_TYPE = "application/vnd.in-toto+json";
export const MAX_ENVELOPE_BYTES = 64 * 1024 * 1024;

const base64 = z.string().refine((text) => Buffer.from(text, "base64").toString("base64") === text);

const envelopeSchema = z.strictObject({
  payload: base64,
  payloadType: z.literal(PAYLOAD_TYPE),
  signatures: z.tuple([z.strictObject({ keyid: z.string().regex(/^[0-9a-f]{64}$/), sig: base64 })]),
});

/** A DSSE envelope with one signature. */
export type Envelope = z.infer<typeof envelopeSchema>;

/** Five names and four values. */
const STRINGS_IN_AN_ENVELOPE = 9;

/** What is wrong with a file that was to prove something. */
export class NotValid extends Error {}

export interface Signed {
  keyId: string;
  statement: Statement;
}

export function signReceipt(receipt: Receipt, key: SigningKey): Envelope {
  const payload = Buffer.from(canonicalJson(statementOf(receipt)));
  return {
    payload: payload.toString("base64"),
    payloadType: PAYLOAD_TYPE,
    signatures: [{ keyid: key.id, sig: sign(null, preAuthenticated(payload), key.privateKey).toString("base64") }],
  };
}

/**
 * Gives what one of the keys signed, or throws `NotValid`. Stricter than DSSE asks, because a signature covers only
 * the payload and its type, and a change to any other byte must show too.
 */
export function openEnvelope(file: Buffer, keys: PublicKey[]): Signed {
  const envelope = parseEnvelope(file);
  const [{ keyid, sig }] = envelope.signatures;
  const key = keys.find(({ id }) => id === keyid);
  if (!key) {
    throw new NotValid(
      `It names the key ${keyid}, which is not one that you gave. After a rotation, "belay key --all" prints the old keys.`,
    );
  }
  const payload = Buffer.from(envelope.payload, "base64");
  if (!verify(null, preAuthenticated(payload), key.publicKey, Buffer.from(sig, "base64"))) {
    throw new NotValid("The signature does not match, so the envelope was changed after it was signed.");
  }
  const statement = readStatement(payload);
  if (!statement) throw new NotValid("The signature is good, but what it signs is not a Belay receipt.");
  return { keyId: key.id, statement };
}

function parseEnvelope(file: Buffer): Envelope {
  const text = decodeLeniently(file);
  const parsed = envelopeSchema.safeParse(isLaidOutAsEnvelope(text) ? parseJson(text) : undefined);
  if (parsed.success) return parsed.data;
  throw new NotValid('It is damaged, or is neither an envelope from "belay receipt RUN --dsse" nor a bundle.');
}

/** Finds what JSON.parse would pass over: a repeated field, or a last newline that has become another blank. */
function isLaidOutAsEnvelope(text: string): boolean {
  const parts = text.split('"', 2 * STRINGS_IN_AN_ENVELOPE + 2);
  const punctuation = parts.filter((_, index) => index % 2 === 0).join("");
  // Counting brackets also keeps a file of nothing but brackets from being parsed at all.
  const brackets = punctuation.split(/[[{]/, 5).length - 1;
  return parts.length === 2 * STRINGS_IN_AN_ENVELOPE + 1 && brackets === 3 && /[}\n]/.test(text.slice(-1));
}

function preAuthenticated(payload: Buffer): Buffer {
  return Buffer.concat([Buffer.from(`DSSEv1 ${PAYLOAD_TYPE.length} ${PAYLOAD_TYPE} ${payload.length} `), payload]);
}
