import { crypto, dsse } from "@sigstore/core";
import { expect, it } from "vitest";
import { NotValid, openEnvelope, signReceipt } from "./envelope";
import { newKey, reviewedRun } from "./testing/signed-run";

const key = newKey();
const { receipt, rows } = reviewedRun();
const envelope = signReceipt(receipt, key);
const text = JSON.stringify(envelope);
const open = (file, keys = [key]) => openEnvelope(Buffer.from(file), keys);

it("signs the result tree, and the receipt without its review", () => {
  const { review, ...predicate } = receipt;
  expect(review).not.toBeNull();
  expect(open(text).statement).toEqual({
    _type: "https://in-toto.io/Statement/v1",
    subject: [{ name: "run_1", digest: { gitTree: "a".repeat(40) } }],
    predicateType: "urn:belay:receipt:v1",
    predicate,
  });
  expect(predicate).toMatchObject({
    contract: { digest: expect.stringMatching(/^[0-9a-f]{64}$/) },
    base: { commit: "c".repeat(40) },
    checks: [{ evidence: expect.stringMatching(/^[0-9a-f]{64}$/) }],
    approvals: [],
    harness: "test",
    sandbox: { driver: "bubblewrap", isolated: true },
    journalHead: { hash: rows.at(-2).hash },
  });
  expect(signReceipt({ ...receipt, review: null }, key)).toEqual(envelope);
});

it("is accepted by Sigstore's DSSE code, with the right key only", () => {
  const signed = dsse.preAuthEncoding(envelope.payloadType, Buffer.from(envelope.payload, "base64"));
  const signature = Buffer.from(envelope.signatures[0].sig, "base64");
  expect(crypto.verify(signed, crypto.createPublicKey(key.pem), signature)).toBe(true);
  expect(crypto.verify(signed, crypto.createPublicKey(newKey().pem), signature)).toBe(false);
});

it("refuses a change to any one byte, and the loss of any but the last newline", () => {
  const file = Buffer.from(`${text}\n`);
  const [from, to] = [file.indexOf(envelope.payload), file.indexOf(envelope.payload) + envelope.payload.length - 8];
  const everyValue = Array.from({ length: 256 }, (_, value) => value);
  const accepted = [];
  const attempt = (changed, what) => {
    try {
      openEnvelope(changed, [key]);
      accepted.push(what);
    } catch (error) {
      if (!(error instanceof NotValid)) throw error;
    }
  };
  for (const [at, byte] of file.entries()) {
    // The signature itself guards the payload's body. Everywhere else the parser must, so every value is tried.
    for (const value of at >= from && at < to ? [byte ^ 1, byte ^ 0x20] : everyValue) {
      if (value !== byte) attempt(Buffer.from(file).fill(value, at, at + 1), `${at}=${value}`);
    }
    if (at < text.length) attempt(Buffer.concat([file.subarray(0, at), file.subarray(at + 1)]), `${at} lost`);
  }
  expect(accepted).toEqual([]);
});

const { payload, payloadType, signatures } = envelope;

it.each(
  Object.entries({
    "pretty-printed with a BOM and CRLF": `\ufeff${JSON.stringify(envelope, null, "\t")}\n`.replaceAll("\n", "\r\n"),
    "with its fields in another order": JSON.stringify({ signatures, payloadType, payload }),
    "with escaped slashes": `${text.replaceAll("/", "\\/")}\n\n`,
    "as UTF-16": Buffer.from(`\ufeff${text}\r\n`, "utf16le"),
  }),
)("accepts it when saved again %s", (_, file) => {
  expect(open(file, [newKey(), key]).keyId).toBe(key.id);
});

it.each(
  Object.entries({
    "a repeated field": `{"payload":"e30=",${text.slice(1)}`,
    "an unknown field": JSON.stringify({ ...envelope, note: 1 }),
    "a second signature": JSON.stringify({ ...envelope, signatures: [...signatures, ...signatures] }),
    "no signature": JSON.stringify({ ...envelope, signatures: [] }),
    "base64 without its padding": text.replace('=="}]', '"}]'),
    "another key's signature": JSON.stringify(signReceipt(receipt, { ...newKey(), id: key.id })),
    "a payload that is no receipt": JSON.stringify(signReceipt({ ...receipt, verdict: "fine" }, key)),
    "nothing but brackets": "[".repeat(1_000_000),
    nothing: "",
  }),
)("refuses a file with %s", (_, file) => {
  expect(() => open(file)).toThrow(NotValid);
});

it("keeps NUL and whole emoji, and replaces half a surrogate pair", () => {
  const signed = signReceipt(reviewedRun("a\0b \ud83d \\ud83d \u{1f600}").receipt, key);
  expect(open(JSON.stringify(signed)).statement.predicate.decisions[0].text).toBe("a\0b \ufffd \\ud83d \u{1f600}");
});
