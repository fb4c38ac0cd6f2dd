"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import type { ReactNode } from "react";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { statusOf } from "@/components/api/failure";
import { eventPath } from "@/components/run/step-links";
import { StatusText } from "@/components/ui/badge";
import { Section } from "@/components/ui/page";
import { Loaded } from "@/components/ui/states";
import { Code, Output, Prose } from "@/components/ui/text";
import { TimeAgo } from "@/components/ui/time";
import { oneLine } from "@/server/base/visible";
import { Answer } from "./answer";
import { DetailHead, LINK_ROW, NoSuch } from "./detail";
import { MODEL_WRITTEN, PROPOSAL_STATUS, type ProposalView } from "./looks";
import { improveHref, loopHref } from "./places";
import { PredictionTable } from "./prediction-table";
import { ProposalChange } from "./proposal-change";
import { SplitGains, SplitRates } from "./split-comparison";

const WRITTEN = <StatusText {...MODEL_WRITTEN} />;

export function ProposalScreen({ id }: { id: string }): ReactNode {
  const query = useQuery(
    useTRPC().proposals.get.queryOptions(
      { id },
      { refetchInterval: ({ state }) => state.data?.status === "evaluating" && POLL_MS },
    ),
  );
  if (statusOf(query.error) === 404) return <NoSuch noun="proposal" id={id} />;
  return (
    <Loaded query={query} what="the proposal" rows={6}>
      {(proposal) => <Whole proposal={proposal} />}
    </Loaded>
  );
}

function Whole({ proposal }: { proposal: ProposalView }): ReactNode {
  const { id, projectId, improvementId, suite, round, proposer, title, status, splits, edits, reply } = proposal;
  return (
    <div className="grid grid-cols-1 gap-6">
      <DetailHead
        trail={{ Improve: improveHref(projectId), Loop: loopHref(improvementId) }}
        id={id}
        title={oneLine(title)}
        status={PROPOSAL_STATUS[status]}
        line={
          <>
            The model <Code text={proposer} /> wrote this proposal and its title, in round {round} on {suite},{" "}
            <TimeAgo at={proposal.createdAt} />
          </>
        }
      />
      <Answer key={status} proposal={proposal} />
      {reply !== null && (
        <Section title="The proposer’s reply" note={WRITTEN}>
          <div className="panel">
            <Output text={reply} />
          </div>
        </Section>
      )}
      {edits.length > 0 && (
        <Section title="The change" note={WRITTEN}>
          <ProposalChange proposal={proposal} />
        </Section>
      )}
      {Object.keys(splits).length > 0 && (
        <Section title="Comparison" note={`With fresh trials of version ${proposal.baseline}, and 95 % intervals.`}>
          <div className="grid grid-cols-1 gap-3">
            <SplitGains proposal={proposal} />
            <SplitRates proposal={proposal} />
          </div>
        </Section>
      )}
      {reply === null && (
        <div className="grid grid-cols-1 items-start gap-6 lg:grid-cols-2">
          <Grounds proposal={proposal} />
          <PredictionTable proposal={proposal} />
        </div>
      )}
    </div>
  );
}

function Grounds({ proposal: { rationale, evidence } }: { proposal: ProposalView }): ReactNode {
  return (
    <Section title="Reasoning and evidence" note={WRITTEN}>
      <div className="panel divide-y text-sm">
        <Prose text={rationale || "It gave no reason."} className="px-4 py-2.5" />
        {evidence.map(({ runId, seq, case: name }, place) => (
          <Link key={place} href={eventPath(runId, seq)} prefetch={false} className={LINK_ROW}>
            <span className="link min-w-0 grow basis-40">A trial of {oneLine(name)}</span>
            <span className="text-muted tabular-nums">event {seq}</span>
          </Link>
        ))}
      </div>
    </Section>
  );
}
