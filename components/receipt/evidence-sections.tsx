import { useQuery } from "@tanstack/react-query";
import { CircleQuestionMark } from "lucide-react";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { CheckRow, SetupRow } from "@/components/evidence/check-row";
import { RulingRows } from "@/components/evidence/ruling-row";
import { VerificationRows } from "@/components/evidence/verification-rows";
import { StatusText } from "@/components/ui/badge";
import { Disclosure } from "@/components/ui/disclosure";
import { Item } from "@/components/ui/item";
import { Loaded } from "@/components/ui/states";
import { CHECK } from "@/components/ui/statuses";
import { Prose } from "@/components/ui/text";
import { counted } from "@/server/receipt/figures";
import type { Receipt } from "@/server/receipt/receipt";
import type { Verification } from "@/server/run/state";
import { succeeded } from "@/server/run/stops";
import { JudgedSection } from "./judged-section";
import { ListSection } from "./list-section";

export function EvidenceSections({ receipt }: { receipt: Receipt }): ReactNode {
  const evidence = useQuery(
    useTRPC().receipts.evidence.queryOptions({ runId: receipt.runId }, { staleTime: Infinity }),
  );
  return (
    <Loaded query={evidence} what="the evidence" rows={2}>
      {({ verifications }) => <Evidence receipt={receipt} verifications={verifications} />}
    </Loaded>
  );
}

function Evidence({ receipt, verifications }: { receipt: Receipt; verifications: Verification[] }): ReactNode {
  const { runId, rollbackOf, takenAttempt } = receipt;
  const last = verifications.findLast(({ attempt }) => !takenAttempt || attempt === takenAttempt);
  const standing = last?.tree === receipt.resultTree ? last : undefined;
  const earlier = verifications.filter((verification) => verification !== standing);
  const checks = standing?.checks ?? [];
  const failedSetup = standing?.setup && !succeeded(standing.setup) ? standing.setup : undefined;
  return (
    <>
      <ListSection
        title="Not verified"
        none={rollbackOf ? "Nothing is left in place." : "Nothing. Every acceptance item is met."}
      >
        {receipt.notVerified.map(({ name, reason }, index) => {
          const check = checks.find((each) => each.name === name && each.reason === reason);
          if (check) return <CheckRow key={`check ${name}`} runId={runId} check={check} />;
          return (
            <div key={index} className="divide-y">
              <Item icon={<CircleQuestionMark className="text-warn" />}>
                <Prose text={name} className="font-medium" />
                <Prose text={reason} className="text-muted" />
              </Item>
              {name === "setup" && failedSetup && <SetupRow outcome={failedSetup} />}
            </div>
          );
        })}
      </ListSection>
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
              <CheckRow key={check.name} runId={runId} check={check} />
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
      <JudgedSection receipt={receipt} mayRule={standing !== undefined && !receipt.review && !receipt.parent} />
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
