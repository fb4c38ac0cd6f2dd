import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import type { ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { ButtonLink } from "@/components/ui/button";
import { Section } from "@/components/ui/page";
import { Loaded } from "@/components/ui/states";
import { Prose } from "@/components/ui/text";
import { TONE_SURFACE, type Tone } from "@/components/ui/tone";
import { GROUND_WORDS } from "@/server/run/improvements";
import { CANARY_STATUS } from "./canary-looks";
import type { ProposalView, Standing } from "./looks";
import { canaryHref } from "./places";
import { DismissDialog, PromoteDialog } from "./promote-dialogs";
import { ScriptedNotice } from "./scripted-notice";

/** What the measurements and the project's present state say about promoting it, with the ways to act on that. */
export function Answer({ proposal }: { proposal: ProposalView }): ReactNode {
  const { id, status, reason, splits } = proposal;
  const canDecide = useCan("lead");
  const query = useQuery(
    useTRPC().proposals.standing.queryOptions({ id }, { refetchInterval: status === "accepted" && POLL_MS }),
  );
  const tampered = Object.values(splits).find(({ tampering }) => tampering.runId)?.tampering.runId;
  return (
    <Section title="Should I promote this?">
      <div className="grid grid-cols-1 gap-3">
        <Loaded query={query} what="its standing" rows={1}>
          {(standing) => {
            const { state, sentence, canary } = standing;
            const [tone, headline] = answerOf(proposal, standing);
            const isOpen = state === "ready" || state === "stale" || state === "blocked";
            return (
              <div className={clsx("grid grid-cols-1 gap-1 rounded-lg border px-4 py-3 text-sm", TONE_SURFACE[tone])}>
                <p className="text-[1rem] font-semibold">{headline}</p>
                {reason && <Prose text={reason} />}
                {state !== "not_accepted" && <Prose text={sentence} />}
                {standing.reason && <Prose text={`Their reason: ${standing.reason}`} />}
                {isOpen && !canDecide && <p>Deciding this takes the role lead.</p>}
                <div className="mt-2 flex flex-wrap gap-2 empty:hidden">
                  {canDecide && state === "ready" && <PromoteDialog proposal={proposal} />}
                  {canary && <ButtonLink href={canaryHref(canary.id)}>See the canary</ButtonLink>}
                  {canDecide && isOpen && <DismissDialog id={id} />}
                  {tampered && <ButtonLink href={`/runs/${tampered}`}>See a trial that tampered</ButtonLink>}
                </div>
              </div>
            );
          }}
        </Loaded>
        <ScriptedNotice scripted={proposal.scripted} />
      </div>
    </Section>
  );
}

function answerOf({ status, ground }: ProposalView, { state, canary }: Standing): [Tone, string] {
  switch (state) {
    case "not_accepted":
      if (status === "evaluating") return ["accent", "Not yet. It is still being measured."];
      return ["bad", `No. It was ${status}${ground ? `: ${GROUND_WORDS[ground]}` : ""}.`];
    case "ready":
      return ["good", "The measurements say yes. Read the change first."];
    case "stale":
      return ["warn", "Not as it stands. Start a new loop from the current version."];
    case "blocked":
      return ["warn", "Not until the open canary has ended."];
    case "promoted":
      return ["neutral", "It has been promoted."];
    case "dismissed":
      return ["neutral", "It has been dismissed."];
    case "canary": {
      const { tone, label } = CANARY_STATUS[canary?.status ?? "running"];
      return [tone, `It went to a canary: ${label.toLowerCase()}.`];
    }
  }
}
