import { useQuery } from "@tanstack/react-query";
import { CircleQuestionMark } from "lucide-react";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { CHECK, CheckRow, SetupRow, VerificationRows } from "@/components/run/evidence";
import { StatusText } from "@/components/ui/badge";
import { Disclosure } from "@/components/ui/disclosure";
import { Loaded } from "@/components/ui/states";
import { Prose } from "@/components/ui/text";
import { counted } from "@/server/receipt/figures";
import type { Receipt } from "@/server/receipt/receipt";
import type { Verification } from "@/server/run/state";
import { succeeded } from "@/server/run/stops";
import { ListSection, Item } from "./list-section";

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
  const last = verifications.at(-1);
  const standing = last?.tree === receipt.resultTree ? last : undefined;
  const earlier = verifications.filter((verification) => verification !== standing);
  const checks = standing?.checks ?? [];
  const failedSetup = standing?.setup && !succeeded(standing.setup) ? standing.setup : undefined;
  return (
    <>
      <ListSection title="Not verified" none="Nothing. Every acceptance item has passing evidence.">
        {receipt.notVerified.map(({ name, reason }, index) => {
          const check = checks.find((each) => each.name === name && each.reason === reason);
          if (check) return <CheckRow key={index} check={check} startsOpen />;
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
        <ListSection title="Verified" none="Nothing. No check passed on the result.">
          {checks
            .filter(({ status }) => status === "passed")
            .map((check) => (
              <CheckRow key={check.name} check={check} startsOpen={false} />
            ))}
        </ListSection>
        {earlier.map((verification, index) => (
          <EarlierAttempt key={index} verification={verification} />
        ))}
      </div>
    </>
  );
}

function EarlierAttempt({ verification }: { verification: Verification }): ReactNode {
  const failed = verification.checks.filter(({ status }) => status === "failed").length;
  const summary = (
    <>
      <span className="grow text-muted">
        Attempt {verification.attempt} was sent back{failed > 0 && `: ${counted(failed, "check")} failed`}
      </span>
      <StatusText {...CHECK.failed} tone="neutral" label="Earlier" />
    </>
  );
  return (
    <div className="panel border-dashed">
      <Disclosure summary={summary}>
        <VerificationRows verification={verification} />
      </Disclosure>
    </div>
  );
}
