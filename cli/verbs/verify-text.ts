import { oneLine } from "@/server/base/visible";
import type { Rerun } from "@/server/engine/rerun-compare";
import type { Verdict } from "@/server/run/records";
import type { SignedReceipt } from "@/server/signing/statement";
import { table } from "../output";

export interface Valid {
  valid: true;
  keyId: string;
  runId: string;
  verdict: Verdict;
  resultTree: string;
  receipt: SignedReceipt;
  bundle: { signedEvents: number; unsignedEvents: number } | null;
  rerun: Rerun | null;
}

/** What `belay verify --json` prints. */
export type Finding = Valid | { valid: false; reason: string };

const MAX_CELL_CHARACTERS = 100;
const MAX_REASON_CHARACTERS = 400;

export function findingText(finding: Finding): string {
  if (!finding.valid) return `NOT VALID. ${oneLine(finding.reason)}`;
  const { receipt, keyId, bundle, rerun } = finding;
  const headline =
    receipt.verdict === "verified"
      ? "The signature is valid."
      : `The signature is valid, but this is NOT A PASS: the signed verdict is "${receipt.verdict}".`;
  const facts = safeTable([
    ["Run", `${receipt.runId} (${receipt.name})`],
    ["Verdict", receipt.verdict],
    ["Result tree", receipt.resultTree],
    ["Base", receipt.base.commit ? `commit ${receipt.base.commit}` : `tree ${receipt.base.tree}`],
    ["Contract", receipt.contract.digest],
    ["Finished", receipt.finishedAt],
    ...(receipt.sandbox.isolated ? [] : [["Sandbox", "none: the commands ran unconfined"]]),
    ["Key", keyId],
  ]);
  return [headline, facts, bundle && bundleText(bundle), rerun && rerunText(rerun)].filter(Boolean).join("\n\n");
}

function bundleText({ signedEvents, unsignedEvents }: NonNullable<Valid["bundle"]>): string {
  const whole = `The bundle is whole: its ${signedEvents} signed events give this receipt, and every blob has its digest.`;
  return unsignedEvents === 0 ? whole : `${whole}\nLater events, which are not signed and not read: ${unsignedEvents}.`;
}

function rerunText({ matches, compared, rulingsNotRemade, stopped, isolated }: Rerun): string {
  const rows = compared.map(({ name, signed, here, same }) => [name, signed, here, same ? "same" : "DIFFERENT"]);
  const reasons = compared.flatMap(({ name, same, reason }) => (!same && reason ? [`${name}: ${reason}`] : []));
  return [
    safeTable([["", "Signed", "Here", ""], ...rows]),
    "",
    ...[...reasons, ...(stopped ? [stopped] : [])].map((line) => oneLine(line, MAX_REASON_CHARACTERS)),
    ...(isolated ? [] : ["The rerun had no sandbox."]),
    `Rulings by a judge or a person are not made again. This receipt has ${rulingsNotRemade || "none"}.`,
    matches ? "The rerun came out as signed." : "The rerun did NOT come out as signed.",
  ].join("\n");
}

function safeTable(rows: string[][]): string {
  return table(rows.map((row) => row.map((cell) => oneLine(cell, MAX_CELL_CHARACTERS))));
}
