import { open } from "node:fs/promises";
import { BelayError, codeOf } from "@/server/base/errors";
import type { Bundle } from "@/server/engine/bundle-open";
import { readSettings } from "@/server/machine/settings";
import { MAX_ENVELOPE_BYTES, NotValid, openEnvelope, type Signed } from "@/server/signing/envelope";
import { FrameReader } from "@/server/signing/frames";
import { keyText } from "@/server/signing/key-text";
import { loadPublicKeys, type PublicKey } from "@/server/signing/keys";
import { EXIT } from "../exit";
import { print, printJson, tell, type JsonOption } from "../output";
import { shutdownSignal } from "../shutdown";
import { findingText, type Finding, type Valid } from "./verify-text";

interface Options extends JsonOption {
  key: string;
  rerun?: boolean;
}

export async function verify(path: string, { key, rerun = false, json }: Options): Promise<number> {
  const keys = loadPublicKeys(await keyText(key, "--key"));
  const unreadable = (cause: string | undefined): BelayError =>
    new BelayError("bad_input", `Cannot read ${path} (${cause}). Give the file of an envelope or a bundle.`);
  const file = await open(path).catch((error: unknown) => {
    throw unreadable(codeOf(error));
  });

  let finding: Finding | undefined;
  try {
    if ((await file.stat()).isDirectory()) throw unreadable("it is a folder");
    finding = await examine(new FrameReader(file), keys, rerun);
  } catch (error) {
    if (!(error instanceof NotValid)) throw error;
    finding = { valid: false, reason: error.message };
  } finally {
    await file.close();
  }

  if (!finding) return EXIT.interrupted;
  if (json) printJson(finding);
  else print(findingText(finding));
  return finding.valid && finding.rerun?.matches !== false ? EXIT.ok : EXIT.notVerified;
}

async function examine(reader: FrameReader, keys: PublicKey[], rerun: boolean): Promise<Valid | undefined> {
  if (!(await reader.enterBundle())) {
    const bytes = await reader.peek(MAX_ENVELOPE_BYTES + 1);
    if (bytes.length > MAX_ENVELOPE_BYTES) {
      throw new NotValid(`It is no bundle, and is over an envelope's limit of ${MAX_ENVELOPE_BYTES / 2 ** 20} MB.`);
    }
    const signed = openEnvelope(bytes, keys);
    if (!rerun) return valid(signed);
    throw new BelayError("bad_input", 'An envelope holds no files to rerun. Export them with "belay bundle RUN".');
  }

  const { openBundle } = await import("@/server/engine/bundle-open");
  const bundle = await openBundle(reader, keys);
  if (!rerun) {
    await bundle.readBlobs();
    return validBundle(bundle);
  }
  const { rerunBundle } = await import("@/server/engine/rerun");
  tell("The signature is good. Rebuilding the result and running its checks...");
  const outcome = await rerunBundle(readSettings(), bundle, shutdownSignal());
  return outcome && { ...validBundle(bundle), rerun: outcome };
}

function valid({ keyId, statement: { predicate: receipt } }: Signed): Valid {
  const { runId, verdict, resultTree } = receipt;
  return { valid: true, keyId, runId, verdict, resultTree, receipt, bundle: null, rerun: null };
}

function validBundle(bundle: Bundle): Valid {
  return { ...valid(bundle), bundle: { signedEvents: bundle.run.head.seq, unsignedEvents: bundle.unsignedEvents } };
}
