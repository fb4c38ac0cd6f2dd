import Link from "next/link";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { oneLine } from "@/server/base/visible";
import { formatPoints, SPLIT_WORDS } from "@/server/run/evals";
import { GROUND_WORDS } from "@/server/run/improvements";
import { SPLITS } from "@/server/run/trial";
import { LINK_ROW } from "./detail";
import { PROPOSAL_STATUS, type ProposalView } from "./looks";
import { proposalHref } from "./places";

const REASON_CHARACTERS = 400;

export function ProposalRow({ proposal }: { proposal: ProposalView }): ReactNode {
  const { id, title, status, ground, reason, splits } = proposal;
  const look = PROPOSAL_STATUS[status];
  const gains = SPLITS.flatMap((split) => {
    const gain = splits[split]?.gain;
    return gain ? `${formatPoints(gain.value)} ${SPLIT_WORDS[split]}` : [];
  });
  return (
    <li>
      <Link href={proposalHref(id)} className={LINK_ROW}>
        <Badge {...look} label={ground ? `${look.label}: ${GROUND_WORDS[ground]}` : look.label} />
        <span className="min-w-0 grow basis-48 font-medium">{oneLine(title)}</span>
        {gains.length > 0 && <span className="text-muted tabular-nums">Points: {gains.join(", ")}</span>}
        {reason && <span className="w-full text-muted">{oneLine(reason, REASON_CHARACTERS)}</span>}
      </Link>
    </li>
  );
}
