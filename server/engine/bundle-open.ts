import { messageOf } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { emptyHead, unlink } from "@/server/journal/chain";
import { receiptOf } from "@/server/receipt/receipt";
import type { Report } from "@/server/run/child-events";
import { foldAll } from "@/server/run/fold";
import type { RunState } from "@/server/run/state";
import { NotValid, openEnvelope, type Signed } from "@/server/signing/envelope";
import type { Frame, FrameReader } from "@/server/signing/frames";
import type { PublicKey } from "@/server/signing/keys";
import { canonicalJson, statementOf, type SignedReceipt } from "@/server/signing/statement";
import { bundledBlobs } from "./bundle-blobs";
import { familyOf } from "./bundle-family";

const MAX_JOURNAL_MB = 512;

export interface Bundle extends Signed {
  /** The fold of the journal, as far as it is signed. */
  run: RunState;
  contractText: string;
  /** Events after the signed head, such as a review. Nothing vouches for them, so they are not read. */
  unsignedEvents: number;
  /** Reads the rest of the file. The bundle is valid only once this has resolved. */
  readBlobs(keep?: (bytes: Buffer) => Promise<unknown>): Promise<void>;
}

/** Trust spreads from the signature to the journal, and from the journal to the blobs. Throws `NotValid`. */
export async function openBundle(reader: FrameReader, keys: PublicKey[]): Promise<Bundle> {
  const signed = openEnvelope((await required(reader, "envelope", "its envelope")).bytes, keys);
  const receipt = signed.statement.predicate;

  const contract = await required(reader, "contract", "its contract");
  if (contract.digest !== receipt.contract.digest) throw new NotValid("The bundle's contract is not the signed one.");

  const { events, unsignedEvents } = await readChain(reader, receipt);
  const run = foldSigned(events, receipt);
  const family = await familyOf(run, (runId, head) => readChild(reader, runId, head));
  return {
    ...signed,
    run,
    contractText: contract.bytes.toString(),
    unsignedEvents,
    readBlobs: (keep) => readBlobs(reader, family, keep),
  };
}

/** Follows the hashes without parsing an event, since none is vouched for until the signed head is reached. */
export async function readChain(
  reader: FrameReader,
  { runId, journalHead }: SignedReceipt,
): Promise<{ events: Frame[]; unsignedEvents: number }> {
  const events: Frame[] = [];
  let head = emptyHead(runId);
  let size = 0;
  for (let event = await reader.take("event"); event; event = await reader.take("event")) {
    const seq = head.seq + 1;
    if (!event.bytes.includes(`"prev":${JSON.stringify(head.hash)}`)) {
      throw new NotValid(`The bundle's journal was altered: event ${seq} does not follow the one before it.`);
    }
    size += event.bytes.length;
    if (size > MAX_JOURNAL_MB * 1024 * 1024) {
      throw new NotValid(`The bundle's journal is over the limit of ${MAX_JOURNAL_MB} MB.`);
    }
    if (seq <= journalHead.seq) events.push(event);
    head = { seq, hash: event.digest };
  }
  if (events.at(-1)?.digest !== journalHead.hash) {
    throw new NotValid(`The bundle's journal does not lead to the signed head, event ${journalHead.seq}.`);
  }
  return { events, unsignedEvents: head.seq - events.length };
}

async function readChild(reader: FrameReader, runId: string, head: Report["head"]): Promise<RunState> {
  const events: Frame[] = [];
  for (let size = 0; events.length < head.seq;) {
    const event = await required(reader, "child", `the journal of the child ${runId}`);
    size += event.bytes.length;
    if (size > MAX_JOURNAL_MB * 1024 * 1024) {
      throw new NotValid(`The journal of the child ${runId} is over the limit of ${MAX_JOURNAL_MB} MB.`);
    }
    events.push(event);
  }
  const follows = (event: Frame, index: number): boolean =>
    event.bytes.includes(`"prev":${JSON.stringify(events[index - 1]?.digest ?? runId)}`);
  if (events.at(-1)?.digest === head.hash && events.every(follows)) return folded(events, runId);
  throw new NotValid(`The bundle's journal of the child ${runId} is not the one that its parent names.`);
}

/** A later version may word a receipt differently or add to it, and must still open this bundle. These cannot change. */
const FACTS = ["runId", "verdict", "resultTree", "changed", "contract", "attempts", "turns", "journalHead"] as const;

function foldSigned(events: Frame[], signed: SignedReceipt): RunState {
  const run = folded(events, signed.runId);
  const receipt = receiptOf(run);
  if (!receipt) throw new NotValid("The bundle's journal is of a run that has not finished.");
  const computed = statementOf(receipt).predicate;
  const differing = FACTS.filter((field) => canonicalJson(computed[field]) !== canonicalJson(signed[field]));
  if (differing.length === 0) return run;
  throw new NotValid(`The bundle's journal does not give the signed receipt: they differ in ${differing.join(", ")}.`);
}

function folded(events: Frame[], runId: string): RunState {
  const stored = events.map(({ digest: hash, bytes }, index) => ({ seq: index + 1, type: "", body: `${bytes}`, hash }));
  try {
    return foldAll(unlink(runId, emptyHead(runId), stored));
  } catch (cause) {
    const problem = `This version of Belay cannot read the bundle's journal: ${oneLine(messageOf(cause), 200)}`;
    throw new NotValid(problem, { cause });
  }
}

async function readBlobs(
  reader: FrameReader,
  family: RunState[],
  keep: ((bytes: Buffer) => Promise<unknown>) | undefined,
): Promise<void> {
  for (const digest of bundledBlobs(family)) {
    const blob = await required(reader, "blob", `the blob ${digest}`);
    if (blob.digest !== digest) throw new NotValid(`The bundle has another blob in the place of ${digest}.`);
    await keep?.(blob.bytes);
  }
  if ((await reader.peek(1)).length > 0) throw new NotValid("The bundle holds more than its journal names.");
}

async function required(reader: FrameReader, kind: Frame["kind"], what: string): Promise<Frame> {
  const found = await reader.take(kind);
  if (!found) throw new NotValid(`The bundle is damaged or cut short: it lacks ${what}.`);
  return found;
}
