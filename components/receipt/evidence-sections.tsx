import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { CircleQuestionMark } from "lucide-react";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { CheckRow, SetupRow } from "@/components/evidence/check-row";
import { RulingRows } from "@/components/evidence/ruling-row";
import { VerificationRows } from "@/components/evidence/verification-rows";
import { useReviewing } from "@/components/review/review-context";
import { StatusText } from "@/components/ui/badge";
import { Disclosure } from "@/components/ui/disclosure";
import { Item } from "@/components/ui/item";
import { Loaded } from "@/components/ui/states";
import { CHECK } from "@/components/ui/statuses";
import { Prose } from "@/components/ui/text";
import { counted } from "@/server/receipt/figures";
import type { Receipt } from "@/server/receipt/receipt";
import type { CheckResult } from "@/server/run/evidence";
import type { Verification } from "@/server/run/state";
import { succeeded } from "@/server/run/stops";
import { ClaimSources } from "./claim-sources";
import { JudgedSection } from "./judged-section";
import { ListSection } from "./list-section";

function useEvidence({ runId }: Receipt): UseQueryResult<{ verifications: Verification[] }, unknown> {
  return useQuery(useTRPC().receipts.evidence.queryOptions({ runId }, { staleTime: Infinity }));
}

/** The verification of the receipt's own files. */
function standingAmong(verifications: Verification[], { takenAttempt, resultTree }: Receipt): Verification | undefined {
  const last = verifications.findLast(({ attempt }) => !takenAttempt || attempt === takenAttempt);
  return last?.tree === resultTree ? last : undefined;
}

/** It comes from the receipt itself, so it is there before the evidence is, and also when that cannot be loaded. */
export function NotVerifiedSection({ receipt }: { receipt: Receipt }): ReactNode {
  const { runId, rollbackOf } = receipt;
  const standing = standingAmong(useEvidence(receipt).data?.verifications ?? [], receipt);
  const failedSetup = standing?.setup && !succeeded(standing.setup) ? standing.setup : undefined;
  return (
    <ListSection
      title="Not verified"
      none={rollbackOf ? "Nothing is left in place." : "Nothing. Every acceptance item is met."}
    >
      {receipt.notVerified.map(({ name, reason }, index) => {
        const check = standing?.checks.find((each) => each.name === name && each.reason === reason);
        if (check) return <Check key={`check ${name}`} runId={runId} check={check} />;
        return (
          <div key={index} className="divide-y">
            <Item icon={<CircleQuestionMark className="text-warn" />}>
              <Prose text={name} className="font-medium" />
              <Prose text={reason} className="text-muted" />
              <ClaimSources section="notVerified" claim={name} />
            </Item>
            {name === "setup" && failedSetup && <SetupRow outcome={failedSetup} />}
          </div>
        );
      })}
    </ListSection>
  );
}

function Check({ runId, check }: { runId: string; check: CheckResult }): ReactNode {
  return (
    <div data-check={check.name}>
      <CheckRow runId={runId} check={check} />
    </div>
  );
}

export function EvidenceSections({ receipt }: { receipt: Receipt }): ReactNode {
  return (
    <Loaded query={useEvidence(receipt)} what="the evidence" rows={2}>
      {({ verifications }) => <Evidence receipt={receipt} verifications={verifications} />}
    </Loaded>
  );
}

function Evidence({ receipt, verifications }: { receipt: Receipt; verifications: Verification[] }): ReactNode {
  const { runId, rollbackOf, takenAttempt } = receipt;
  const { mayReview } = useReviewing();
  const standing = standingAmong(verifications, receipt);
  const earlier = verifications.filter((verification) => verification !== standing);
  const checks = standing?.checks ?? [];
  return (
    <>
      <div className="grid grid-cols-1 gap-2">
        <ListSection
          title="Verified"
          none={
            rollbackOf
              ? "A rollback runs no checks. Its evidence is under Effects."
              : "Nothing. No check passed on the result."
          }
        >
          {checks
            .filter(({ status }) => status === "passed")
            .map((check) => (
              <Check key={check.name} runId={runId} check={check} />
            ))}
        </ListSection>
        {earlier.map((verification, index) => (
          <EarlierAttempt
            key={index}
            runId={runId}
            verification={verification}
            isLater={verification.attempt > (takenAttempt ?? Infinity)}
          />
        ))}
      </div>
      <JudgedSection receipt={receipt} mayRule={standing !== undefined && mayReview} />
    </>
  );
}

function EarlierAttempt({
  runId,
  verification,
  isLater,
}: {
  runId: string;
  verification: Verification;
  isLater: boolean;
}): ReactNode {
  const failed = verification.checks.filter(({ status }) => status === "failed").length;
  const rejected = verification.rulings.filter(({ decision }) => decision === "rejected").length;
  const summary = (
    <>
      <span className="grow text-muted">
        Attempt {verification.attempt} was sent back{failed > 0 && `: ${counted(failed, "check")} failed`}
        {failed === 0 && rejected > 0 && `: ${counted(rejected, "sentence")} rejected`}
      </span>
      <StatusText {...CHECK.failed} tone="neutral" label={isLater ? "Later" : "Earlier"} />
    </>
  );
  return (
    <div className="panel border-dashed">
      <Disclosure summary={summary}>
        <VerificationRows runId={runId} verification={verification} />
        <RulingRows rulings={verification.rulings} />
      </Disclosure>
    </div>
  );
}
