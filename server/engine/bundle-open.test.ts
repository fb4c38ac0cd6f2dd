import { writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { expect, it } from "vitest";
import { folderWith } from "@/server/machine/testing/folders";
import { signReceipt } from "@/server/signing/envelope";
import { BUNDLE_MARK, frame, FrameReader } from "@/server/signing/frames";
import { newKey, reviewedRun } from "@/server/signing/testing/signed-run";
import { openBundle } from "./bundle-open";

const key = newKey();
const { receipt, rows, contractText, pack } = reviewedRun();
const eventsOf = (stored) => stored.map(({ body }) => frame("event", body));
const envelopeOf = (signed) => frame("envelope", JSON.stringify(signReceipt(signed, key)));
const blob = frame("blob", pack);
const whole = {
  envelope: envelopeOf(receipt),
  contract: frame("contract", contractText),
  events: eventsOf(rows),
  blob,
};

async function read(changes = {}) {
  const path = join(folderWith(), "bundle");
  writeFileSync(path, Buffer.concat([BUNDLE_MARK, ...Object.values({ ...whole, ...changes }).flat()]));
  const file = await open(path);
  try {
    const reader = new FrameReader(file);
    await reader.enterBundle();
    const bundle = await openBundle(reader, [key]);
    await bundle.readBlobs();
    return bundle;
  } finally {
    await file.close();
  }
}

it("reads the journal as far as it is signed", async () => {
  expect(await read()).toMatchObject({ run: { review: null }, unsignedEvents: 1, contractText });
});

it.each([
  ["another contract", { contract: frame("contract", "objective: Less.") }, "not the signed one"],
  ["a dropped event", { events: eventsOf(rows.toSpliced(2, 1)) }, "event 3 does not follow"],
  ["a journal that ends early", { events: eventsOf(rows.slice(0, -2)) }, "does not lead to the signed head"],
  ["a rewritten chain", { events: eventsOf(reviewedRun("Other.").rows) }, "does not lead to the signed head"],
  ["a receipt that its journal does not give", { envelope: envelopeOf({ ...receipt, turns: 9 }) }, "differ in turns"],
  ["a missing blob", { blob: [] }, "lacks the blob"],
  ["another blob", { blob: frame("blob", "other") }, "another blob"],
  ["a changed blob", { blob: Buffer.from(`${blob}`.replace("PACK", "PICK")) }, "does not have that digest"],
  ["half a blob", { blob: blob.subarray(0, -2) }, "cut short"],
  ["a huge blob", { blob: Buffer.from(`blob ${"0".repeat(64)} 9999999999\n`) }, "over the limit of 256 MB"],
  ["a blob too many", { blob: [blob, blob] }, "holds more"],
])("refuses %s", async (_, changes, reason) => {
  await expect(read(changes)).rejects.toThrow(reason);
});
