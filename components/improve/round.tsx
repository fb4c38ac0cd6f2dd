import Link from "next/link";
import type { ReactNode } from "react";
import { eventPath } from "@/components/run/step-links";
import { Section } from "@/components/ui/page";
import { Prose } from "@/components/ui/text";
import { oneLine } from "@/server/base/visible";
import { counted } from "@/server/receipt/figures";
import { CAUSE_WORDS, type Cause } from "@/server/run/diagnosis";
import { STAGE_WORDS, type ProposalStatus, type Weakness } from "@/server/run/improvements";
import type { LoopView } from "./looks";
import { ProposalRow } from "./proposal-row";

const ORDER: ProposalStatus[] = ["accepted", "evaluating", "rejected", "refused"];
const EVALS = { mining: "Baseline trials", held_in: "Held-in trials", held_out: "Held-out trials" };
const HEADING = "bg-sunken px-4 py-1.5 text-xs font-medium text-muted first:rounded-t-lg";

export function Round({ round, isLive }: { round: LoopView["rounds"][number]; isLive: boolean }): ReactNode {
  const { number, stage, weaknesses, evals, proposals } = round;
  const links = Object.entries(EVALS).flatMap(([key, label]) => {
    const id = evals[key as keyof typeof EVALS];
    return id ? [{ id, label }] : [];
  });
  return (
    <Section title={`Round ${number}`} note={isLive && stage !== "done" && STAGE_WORDS[stage]}>
      <div className="panel divide-y text-sm">
        {proposals.length > 0 && (
          <>
            <h3 className={HEADING}>Proposals, with titles that a model wrote</h3>
            <ul className="divide-y">
              {proposals
                .toSorted((one, other) => ORDER.indexOf(one.status) - ORDER.indexOf(other.status))
                .map((proposal) => (
                  <ProposalRow key={proposal.id} proposal={proposal} />
                ))}
            </ul>
          </>
        )}
        <h3 className={HEADING}>Weaknesses, from failed held-in trials</h3>
        <ul className="divide-y">
          {weaknesses.map((weakness) => (
            <WeaknessRow key={weakness.key} weakness={weakness} />
          ))}
          {weaknesses.length === 0 && (
            <li className="px-4 py-2.5 text-muted">{isLive ? "None yet." : "None was found."}</li>
          )}
        </ul>
        {links.length > 0 && (
          <p className="flex flex-wrap gap-x-4 gap-y-1 px-4 py-2.5">
            {links.map(({ id, label }) => (
              <Link key={label} href={`/evals/${id}`} className="link">
                {label}
              </Link>
            ))}
          </p>
        )}
      </div>
    </Section>
  );
}

function WeaknessRow({ weakness: { cause, summary, cases, trials, examples } }: { weakness: Weakness }): ReactNode {
  return (
    <li className="grid grid-cols-1 gap-0.5 px-4 py-2.5">
      <p className="flex flex-wrap justify-between gap-x-3">
        <span className="font-medium first-letter:uppercase">{CAUSE_WORDS[cause as Cause] ?? cause}</span>
        <span className="text-muted tabular-nums">
          {counted(trials, "trial")} of {counted(cases.length, "case")}
        </span>
      </p>
      <Prose text={summary} />
      <p className="flex flex-wrap gap-x-3 text-muted">
        Seen in
        {examples.map(({ runId, seqs: [seq], case: name }) => (
          <Link key={runId} href={seq ? eventPath(runId, seq) : `/runs/${runId}`} prefetch={false} className="link">
            {oneLine(name)}
          </Link>
        ))}
      </p>
    </li>
  );
}
