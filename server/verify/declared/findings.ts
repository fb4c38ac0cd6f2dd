import { oneLine } from "@/server/base/visible";
import { counted } from "@/server/receipt/figures";
import type { Finding } from "./context";

const MAX_FINDINGS = 50;
const MAX_FINDING_CHARACTERS = 500;

/** Ends a check early with what it has found, such as a file that is missing or over a limit. */
export class Concluded extends Error {
  constructor(
    readonly status: "failed" | "no_evidence",
    reason: string,
  ) {
    super(reason);
  }
}

/** Fails when there is a fault. The first one is the reason, so a receipt names it. */
export function fromFaults(faults: string[], established: string[]): Finding {
  const [first] = faults;
  if (first === undefined) return { status: "passed", findings: established };
  const more = faults.length > 1 ? ` (and ${counted(faults.length - 1, "more problem")})` : "";
  return { status: "failed", reason: oneLine(first.slice(0, 1000), 300) + more, findings: more ? faults : undefined };
}

/** Findings quote the result, so each is cut to one short line. */
export function bounded(finding: Finding): Finding {
  const line = (text: string): string => oneLine(text.slice(0, 4 * MAX_FINDING_CHARACTERS), MAX_FINDING_CHARACTERS);
  const lines = (all: string[] | undefined): string[] | undefined => {
    if (!all?.length) return undefined;
    const rest = all.length - MAX_FINDINGS;
    return [...all.slice(0, MAX_FINDINGS).map(line), ...(rest > 0 ? [`${rest} more, not shown.`] : [])];
  };
  const { reason, findings, risks } = finding;
  return { ...finding, reason: reason && line(reason), findings: lines(findings), risks: lines(risks) };
}

export function quoted(text: string, limit: number = 80): string {
  return `"${oneLine(text.slice(0, 4 * limit), limit)}"`;
}
