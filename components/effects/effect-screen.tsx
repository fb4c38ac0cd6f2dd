"use client";

import { useQuery } from "@tanstack/react-query";
import { ChevronRight, SearchX } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { statusOf } from "@/components/api/failure";
import { Badge } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { Disclosure } from "@/components/ui/disclosure";
import { Facts, Section } from "@/components/ui/page";
import { Empty, Loaded } from "@/components/ui/states";
import { Code, Json } from "@/components/ui/text";
import { dateAndTime, TimeAgo } from "@/components/ui/time";
import type { EffectView } from "@/server/api/effect-views";
import { oneLine } from "@/server/base/visible";
import { ArgumentList } from "./argument-list";
import { EffectSteps } from "./effect-steps";
import { SettleForm } from "./settle-form";
import { EFFECT } from "./standings";

export function EffectScreen({ id }: { id: string }): ReactNode {
  const query = useQuery(
    useTRPC().effects.get.queryOptions(
      { id },
      {
        gcTime: 0,
        refetchInterval: ({ state }) => state.data !== undefined && !isJournalledEnd(state.data) && POLL_MS,
      },
    ),
  );
  if (statusOf(query.error) === 404) {
    return (
      <>
        <h1 className="sr-only">Effect</h1>
        <Empty
          icon={SearchX}
          title="There is no such effect"
          action={<ButtonLink href="/inbox">Go to the inbox</ButtonLink>}
        >
          No effect that was sent has the id <Code text={id} className="text-ink" />.
        </Empty>
      </>
    );
  }
  return (
    <Loaded query={query} what="the effect" rows={5}>
      {(effect) => <EffectPage effect={effect as EffectView} />}
    </Loaded>
  );
}

function isJournalledEnd({ history }: Pick<EffectView, "history">): boolean {
  return history.some(({ state }) => state === "verified" || state === "failed");
}

function EffectPage({ effect }: { effect: EffectView }): ReactNode {
  const { runId, runName, tool, standing, needsPerson } = effect;
  return (
    <div className="grid max-w-3xl grid-cols-1 gap-6">
      <header>
        <p className="flex items-center gap-1 text-sm text-muted">
          <Link href={`/runs/${runId}`} className="link truncate">
            {oneLine(runName)}
          </Link>
          <ChevronRight className="size-3.5" /> Effect
        </p>
        <div className="mt-1 flex flex-wrap items-center gap-2">
          <h1 className="mr-1 min-w-0 text-xl font-semibold tracking-tight">
            {needsPerson ? `Did ${oneLine(tool)} take place?` : oneLine(tool)}
          </h1>
          <Badge {...EFFECT[standing]} />
        </div>
        {needsPerson && (
          <p className="mt-1 text-sm text-muted">
            {standing === "unknown" ? "No clear answer came back." : "The service accepted it, and never confirmed it."}{" "}
            Belay will not send it again.{" "}
            {effect.run === "waits" ? "The run waits for your answer." : "The run cannot be verified until you answer."}
          </p>
        )}
      </header>
      <Sent effect={effect} />
      <Section title="What Belay tried">
        <div className="panel">
          <EffectSteps steps={effect.history} />
        </div>
      </Section>
      {needsPerson && <HowToCheck effect={effect} />}
      <SettleForm effect={effect} />
    </div>
  );
}

export function Sent({
  effect: { action, sentAt, sends, key, approvedBy, args, result },
}: {
  effect: EffectView;
}): ReactNode {
  return (
    <Section title="What was sent">
      <div className="panel divide-y">
        <div className="px-3 py-2">
          <Facts
            rows={{
              Call: action && <Code text={action} />,
              Sent: sentAt && (
                <>
                  {dateAndTime(sentAt)}, <TimeAgo at={sentAt} />
                  {sends > 1 && ` (the last of ${sends} sends)`}
                </>
              ),
              Key: <Code text={key} className="select-all" />,
              Approved: approvedBy ? `by ${oneLine(approvedBy)}` : "by policy",
            }}
          />
        </div>
        <ArgumentList args={args} />
        {result !== null && (
          <Disclosure summary={<span className="text-muted">Its result (data from outside Belay)</span>}>
            <Json value={result} />
          </Disclosure>
        )}
      </div>
    </Section>
  );
}

export function HowToCheck({ effect: { lookUps } }: { effect: EffectView }): ReactNode {
  return (
    <Section title="How to check">
      <ul className="grid list-disc grid-cols-1 gap-1 pl-5 text-sm">
        <li>Search the service's records or logs for the key above. It was sent as the idempotency key.</li>
        <li>If the service keeps no keys, look for an entry with these arguments from that time.</li>
        {lookUps.map((url, index) => (
          <li key={index}>
            The service should show it at <Code text={url} />
          </li>
        ))}
        <li>A slow service may still be at work on it. If you cannot tell yet, leave this open.</li>
      </ul>
    </Section>
  );
}
