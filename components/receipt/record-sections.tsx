import type { ReactNode } from "react";
import { baseFacts, makerFacts, tokensOf } from "@/components/run/run-aside";
import { Facts, Section } from "@/components/ui/page";
import { Code, Hash } from "@/components/ui/text";
import { TimeAgo } from "@/components/ui/time";
import { counted, formatDuration, formatSpend } from "@/server/receipt/figures";
import { describeUse } from "@/server/receipt/proxy";
import type { Receipt } from "@/server/receipt/receipt";
import { describeCanaryMark } from "@/server/run/canary";

/** For a reader whose day and time zone are not known. */
export function utcMinute(at: string): string {
  return `${at.slice(0, 10)} ${at.slice(11, 16)} UTC`;
}

/** `reviewedMs` is the time spent so far on a review that is still open. */
export function CostSection({ receipt, reviewedMs }: { receipt: Receipt; reviewedMs?: number | null }): ReactNode {
  const { cost, attested, review } = receipt;
  const reviewMs = review ? review.activeMs : reviewedMs;
  return (
    <Section title="Cost">
      <Facts
        rows={{
          Spend: formatSpend(cost),
          Tokens: tokensOf(cost),
          Models: receipt.models?.map((use) => (
            <p key={use.id} className="not-first:mt-1.5">
              <Code text={use.id} /> <span className="block text-muted">{describeUse(use)}</span>
            </p>
          )),
          Work: attested
            ? "Done elsewhere"
            : receipt.rollbackOf
              ? "No agent"
              : `${receipt.stages ? counted(receipt.stages.filter(({ runId }) => runId).length, "run") : counted(receipt.attempts, "attempt")}, ${counted(receipt.turns, "turn")}`,
          Claims: !(receipt.model ?? receipt.agent) ? null : `${receipt.unsupportedClaims || "None"} unsupported`,
          Time: formatDuration(receipt.activeMs),
          Review: reviewMs === undefined || reviewMs === null ? null : `${formatDuration(reviewMs)} active`,
        }}
      />
    </Section>
  );
}

/** A document has nothing to hover over, so its hashes are whole. */
export function RecordSection({ receipt, isDocument }: { receipt: Receipt; isDocument?: boolean }): ReactNode {
  const { sandbox, journalHead, supersedes } = receipt;
  const hash = (value: string): ReactNode => (isDocument ? <Code text={value} /> : <Hash value={value} />);
  const head = (at: Receipt["journalHead"]): ReactNode => (
    <>
      {hash(at.hash)} <span className="text-muted">#{at.seq}</span>
    </>
  );
  return (
    <Section title="Record">
      <Facts
        rows={{
          ...baseFacts(receipt.base),
          ...(isDocument && wholeFacts(receipt)),
          Result: hash(receipt.resultTree),
          Agent: receipt.agent?.name ?? (receipt.model && "Built in, so policy ruled on every call"),
          ...makerFacts(receipt),
          Harness: receipt.harnessVersion && (
            <>
              version {receipt.harnessVersion.number} {hash(receipt.harnessVersion.digest)}
            </>
          ),
          Canary: receipt.canary && describeCanaryMark(receipt.canary),
          Sandbox: sandbox.isolated ? (sandbox.driver ?? "No command ran") : "None",
          Contract: `version ${receipt.contract.version}`,
          Journal: head(journalHead),
          Replaces: supersedes && head(supersedes),
          Finished: isDocument ? utcMinute(receipt.finishedAt) : <TimeAgo at={receipt.finishedAt} />,
        }}
      />
    </Section>
  );
}

/** What the review page shows by a link or on hover. */
function wholeFacts({ base, parent, forkOf, rollbackOf }: Receipt): Record<string, ReactNode> {
  return {
    Commit: base.commit && <Code text={base.commit} />,
    "Part of": parent && <Code text={parent.runId} />,
    "Fork of": forkOf && <Code text={forkOf.runId} />,
    Undoes: rollbackOf && <Code text={rollbackOf} />,
  };
}
