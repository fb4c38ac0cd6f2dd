import { BelayError } from "@/server/base/errors";
import type { Journal } from "@/server/journal/journal";
import type { Settings } from "@/server/machine/settings";
import { receiptOf } from "@/server/receipt/receipt";
import type { RunState } from "@/server/run/state";
import { signReceipt, type Envelope } from "@/server/signing/envelope";
import { currentKey } from "@/server/signing/keyring";
import { readStatement } from "@/server/signing/statement";

/** The envelope of a finished run's standing receipt. It is signed when first asked for, and never again. */
export async function envelopeOf(settings: Settings, { database }: Journal, run: RunState): Promise<Envelope> {
  const receipt = receiptOf(run);
  if (!receipt) throw new Error(`${run.runId} is marked finished, and its journal is not.`);
  const place = { runId: run.runId, headSeq: receipt.journalHead.seq };
  const where = { runId_headSeq: place };
  const envelopes = database.prisma.envelope;

  let stored = await envelopes.findUnique({ where });
  if (!stored) {
    const body = JSON.stringify(signReceipt(receipt, await currentKey(settings, database)));
    await envelopes.createMany({ data: { ...place, body }, skipDuplicates: true });
    stored = await envelopes.findUniqueOrThrow({ where });
  }

  const envelope = JSON.parse(stored.body) as Envelope;
  const signedHead = readStatement(Buffer.from(envelope.payload, "base64"))?.predicate.journalHead;
  if (signedHead?.hash === receipt.journalHead.hash) return envelope;
  throw new BelayError(
    "setup",
    `The journal of ${run.runId} is not the one that was signed. Restore the database from a backup.`,
  );
}
