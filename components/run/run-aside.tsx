import { TriangleAlert } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { contextPath } from "@/components/context/context-link";
import { Family } from "@/components/control/family";
import { Facts, Section } from "@/components/ui/page";
import { Code, Hash, Prose } from "@/components/ui/text";
import { counted, formatDuration, formatUsd } from "@/server/receipt/figures";
import type { Receipt } from "@/server/receipt/receipt";
import { startingRisks } from "@/server/receipt/risks";
import { openChildren, turnsUsed } from "@/server/run/children";
import { requestBehind } from "@/server/run/follow-up";
import { hasAgent } from "@/server/run/outside";
import type { Cost, RunState } from "@/server/run/state";
import { MS_PER_MINUTE } from "@/server/run/stops";
import type { Base } from "@/server/run/values";

export function RunAside({ run }: { run: RunState }): ReactNode {
  const { budget } = run.contract;
  const { usd, possibleUsd } = run.cost;
  const risks = startingRisks(run);
  return (
    <>
      <Section title="Budget" note={openChildren(run).length > 0 && "A child counts once it ends."}>
        <dl className="grid gap-2.5">
          {hasAgent(run) && !run.contest && (
            <>
              <Use
                name="Attempts"
                text={`${run.attempt} of ${budget.attempts}`}
                share={run.attempt / budget.attempts}
              />
              <Use name="Turns" text={`${turnsUsed(run)} of ${budget.turns}`} share={turnsUsed(run) / budget.turns} />
            </>
          )}
          <Use
            name="Time"
            text={`${formatDuration(run.activeMs)} of ${Number(budget.minutes.toFixed(2))} min`}
            share={run.activeMs / MS_PER_MINUTE / budget.minutes}
          />
          {usd === null || budget.usd === undefined ? (
            <Use name="Cost" text={formatUsd(usd)} />
          ) : (
            <Use
              name="Cost"
              text={`${formatUsd(usd)} of ${formatUsd(budget.usd)}`}
              share={(run.spentUsd + run.family.spentUsd) / budget.usd}
            />
          )}
          {possibleUsd !== undefined && <Use name="Possibly spent" text={`up to ${formatUsd(possibleUsd)} more`} />}
          <Use name="Tokens" text={tokensOf(run.cost)} />
        </dl>
        {run.turn > 0 && !run.contest && (
          <Link
            href={contextPath(run.runId)}
            prefetch={false}
            className="mt-2.5 inline-block text-accent hover:underline"
          >
            Inspect the context
          </Link>
        )}
      </Section>
      <Section title="Started from">
        <Facts
          rows={{
            ...baseFacts(run.base),
            ...makerFacts(run),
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

function Use({ name, text, share }: { name: string; text: string; share?: number }): ReactNode {
  return (
    <div className="grid grid-cols-[auto_1fr] gap-x-2 gap-y-1">
      <dt className="text-muted">{name}</dt>
      <dd className="text-right tabular-nums">{text}</dd>
      {share !== undefined && (
        <dd aria-hidden className="col-span-2 h-1 rounded-full bg-wash">
          <div
            className="h-full rounded-full bg-accent-solid transition-[width]"
            style={{ width: `${Math.min(1, share) * 100}%` }}
          />
        </dd>
      )}
    </div>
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
