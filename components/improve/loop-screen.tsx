"use client";

import { useQuery } from "@tanstack/react-query";
import { Ban } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { statusOf } from "@/components/api/failure";
import { suiteAddress } from "@/components/evals/looks";
import { filesHref } from "@/components/harness/places";
import { Button, ButtonLink } from "@/components/ui/button";
import { Confirm } from "@/components/ui/confirm";
import { Notice } from "@/components/ui/notice";
import { Facts, Section, WithAside } from "@/components/ui/page";
import { Loaded } from "@/components/ui/states";
import { Code } from "@/components/ui/text";
import { TimeAgo } from "@/components/ui/time";
import { oneLine } from "@/server/base/visible";
import { counted, formatUsd } from "@/server/receipt/figures";
import { formatShare } from "@/server/run/evals";
import { STAGE_WORDS } from "@/server/run/improvements";
import { DetailHead, NoSuch } from "./detail";
import { courseOf, type LoopView } from "./looks";
import { Meter } from "./meter";
import { improveHref, proposalHref } from "./places";
import { ProposerSkills } from "./proposer-skills";
import { Round } from "./round";
import { ScriptedNotice } from "./scripted-notice";

const LIVE_MS = 1500;

export function LoopScreen({ id }: { id: string }): ReactNode {
  const query = useQuery(
    useTRPC().improvements.get.queryOptions(
      { id },
      { refetchInterval: ({ state }) => state.data?.status === "running" && LIVE_MS },
    ),
  );
  if (statusOf(query.error) === 404) return <NoSuch noun="loop" id={id} />;
  return (
    <Loaded query={query} what="the loop" rows={6}>
      {(loop) => (
        <div className="grid grid-cols-1 gap-6">
          <Head loop={loop} onChange={query.refetch} />
          <WithAside aside={<Aside loop={loop} />}>
            {loop.rounds.toReversed().map((round) => (
              <Round key={round.number} round={round} isLive={loop.status === "running"} />
            ))}
            <ProposerSkills loop={loop} />
          </WithAside>
        </div>
      )}
    </Loaded>
  );
}

function Head({ loop, onChange }: { loop: LoopView; onChange(): unknown }): ReactNode {
  const { id, projectId, suite, status, stop, outcome, round, stage, evalId, rounds, notes } = loop;
  const [client, canCancel] = [useTRPCClient(), useCan("reviewer")];
  const course = courseOf(loop);
  const accepted = rounds.flatMap(({ proposals }) => proposals).filter((each) => each.status === "accepted");
  const next =
    status === "running"
      ? evalId && stage !== "proposing" && <ButtonLink href={`/evals/${evalId}`}>Follow the trials</ButtonLink>
      : accepted.length === 1 && (
          <ButtonLink href={proposalHref(accepted[0]!.id)} variant="primary">
            Open the proposal
          </ButtonLink>
        );
  return (
    <div className="grid grid-cols-1 gap-3">
      <DetailHead
        trail={{ Improve: improveHref(projectId) }}
        id={id}
        title={`Loop on ${suite}`}
        status={course}
        line={
          <>
            Started by {oneLine(loop.author)}, <TimeAgo at={loop.createdAt} />
          </>
        }
      >
        {canCancel && status === "running" && stop !== "cancelled" && (
          <Confirm
            trigger={<Button icon={<Ban />}>Cancel…</Button>}
            title="Cancel this loop?"
            lead="Its trials under way are cancelled, and no more start. Its proposals so far stay."
            action="Cancel the loop"
            onConfirm={() => client.improvements.cancel.mutate({ id }).then(onChange)}
          />
        )}
      </DetailHead>
      <Notice tone={course.tone} action={next}>
        {outcome ? oneLine(outcome, 1000) : `Round ${round}: ${STAGE_WORDS[stage].toLowerCase()}.`}
      </Notice>
      <ScriptedNotice scripted={loop.scripted} />
      {notes.map((note) => (
        <Notice key={note} tone="warn">
          {note}
        </Notice>
      ))}
    </div>
  );
}

function Aside({ loop }: { loop: LoopView }): ReactNode {
  const { projectId, suite, baseline, proposer, model, agent, cases, trials, round, budget, spent, score } = loop;
  const used = (label: string, had: number, most: number): ReactNode => (
    <Meter label={label} reading={`${had} of ${most}`} part={had / most} />
  );
  return (
    <>
      <Section title="Budget">
        <div className="grid grid-cols-1 gap-3">
          <Meter
            label="Spend"
            reading={`${formatUsd(spent.usd)}${budget.maxUsd === null ? ", no cap" : ` of ${formatUsd(budget.maxUsd)}`}`}
            part={budget.maxUsd === null ? 0 : spent.usd / budget.maxUsd}
          />
          <p className="-mt-1.5 text-xs text-muted">
            {formatUsd(spent.proposerUsd)} of it by the proposer.
            {spent.isUnpriced && " Some prices are unknown, so the true spend is higher."}
          </p>
          {used("Trials", spent.trials, budget.maxTrials)}
          {used("Rounds", round, budget.rounds)}
          {used("Held-out looks", spent.looks, budget.looks)}
        </div>
      </Section>
      <Section title="Terms">
        <Facts
          rows={{
            Suite: (
              <Link href={suiteAddress(suite, projectId)} className="underline">
                {suite}
              </Link>
            ),
            Cases: `${cases.held_in} held-in and ${cases.held_out} held-out, ${counted(trials, "trial")} each`,
            Baseline: (
              <Link href={`${filesHref(baseline)}&project=${projectId}`} className="underline">
                version {baseline}
              </Link>
            ),
            Proposer: <Code text={proposer} />,
            Model: model && <Code text={model} />,
            Agent: agent && <Code text={agent} />,
            Foresight: score === null ? null : `Its predictions score ${formatShare(score)} on average`,
          }}
        />
      </Section>
    </>
  );
}
