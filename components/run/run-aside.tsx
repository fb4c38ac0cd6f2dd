import { TriangleAlert } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { Family } from "@/components/control/family";
import { filesHref } from "@/components/harness/places";
import { CanaryLink } from "@/components/improve/canary-link";
import { Facts, Section } from "@/components/ui/page";
import { Code, Hash, Prose } from "@/components/ui/text";
import { counted } from "@/server/receipt/figures";
import type { Receipt } from "@/server/receipt/receipt";
import { startingRisks } from "@/server/receipt/risks";
import { requestBehind } from "@/server/run/follow-up";
import type { Cost, RunState } from "@/server/run/state";
import type { Base } from "@/server/run/values";

export function RunAside({ run }: { run: RunState }): ReactNode {
  const risks = startingRisks(run);
  return (
    <>
      <Section title="Started from">
        <Facts
          rows={{
            ...baseFacts(run.base),
            ...makerFacts(run),
            Harness: run.harnessVersion && (
              <Link href={`${filesHref(run.harnessVersion.number)}&project=${run.projectId}`} className="underline">
                version {run.harnessVersion.number}
              </Link>
            ),
            Canary: run.canary && <CanaryLink mark={run.canary} />,
            Judge: run.judge && <Code text={run.judge.id} />,
            Contract: `version ${run.contractVersion}`,
          }}
        />
      </Section>
      <Family
        runId={run.runId}
        parent={run.fork && !run.parent ? { runId: run.fork.of, seq: run.fork.seq } : undefined}
        isFollowUp={Boolean(requestBehind(run.fork))}
      />
      {risks.length > 0 && (
        <Section title={risks.length === 1 ? "Risk" : counted(risks.length, "risk")}>
          <ul className="grid gap-2">
            {risks.map((risk) => (
              <li key={risk} className="flex gap-2">
                <TriangleAlert className="mt-0.75 size-3.5 text-warn" />
                <Prose text={risk} className="text-muted" />
              </li>
            ))}
          </ul>
        </Section>
      )}
    </>
  );
}

export function tokensOf({ inputTokens, outputTokens, estimated }: Cost): string {
  return `${inputTokens.toLocaleString("en")} in, ${outputTokens.toLocaleString("en")} out${estimated ? " (estimated)" : ""}`;
}

export function baseFacts({
  source,
  subfolder,
  ref,
  commit,
}: Omit<Base, "packs" | "notes">): Record<string, ReactNode> {
  return {
    Source: source === null ? "An empty workspace" : <Code text={source} />,
    Folder: subfolder && <Code text={subfolder} />,
    Ref: ref && <Code text={ref} />,
    Commit: commit && <Hash value={commit} />,
  };
}

/** Where the work came from: a model, or a ref that was made elsewhere. */
export function makerFacts({ model, fallback, attested }: Receipt | RunState): Record<string, ReactNode> {
  return {
    Model: model && <Code text={model.id} />,
    Fallback: fallback && <Code text={fallback.id} />,
    Attested: attested && (
      <>
        <Code text={attested.ref} />{" "}
        {attested.commit && (
          <>
            at <Hash value={attested.commit} />
          </>
        )}
      </>
    ),
  };
}
