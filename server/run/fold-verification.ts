import type { EventOf } from "./events";
import { ranIn } from "./fold-workspace";
import { headOf, type RunState, type Verification } from "./state";
import { standingVerification, verdictAfterFinish } from "./verdict";

type VerificationEvent = EventOf<
  "verification.started" | "check.finished" | "judge.replied" | "sentence.ruled" | "verification.finished"
>;

/** The part of the fold that follows checks and rulings. */
export function changesByVerificationEvent(run: RunState, event: VerificationEvent): Partial<RunState> {
  switch (event.type) {
    case "verification.started":
      return {
        ...ranIn(run, event.sandbox),
        judgeReplies: run.verifying?.tree === event.tree ? run.judgeReplies : [],
        verifying: {
          attempt: event.attempt,
          tree: event.tree,
          unapproved: run.unapprovedPaths,
          violations: [],
          judgeEdits: [],
          checks: [],
          rulings: [],
        },
      };
    case "check.finished":
      return { verifying: run.verifying && { ...run.verifying, checks: [...run.verifying.checks, event.result] } };
    case "judge.replied":
      return { judgeTurns: run.judgeTurns + 1, judgeReplies: [...run.judgeReplies, event.reply] };
    case "sentence.ruled":
      return ruled(run, event);
    case "verification.finished": {
      const { violations, judgeEdits, setup } = event;
      const finished = run.verifying ? [{ ...run.verifying, violations, judgeEdits, setup }] : [];
      return {
        claimedDone: false,
        claimWithdrawn: false,
        verifying: null,
        verifications: [...run.verifications, ...finished],
      };
    }
  }
}

function ruled(run: RunState, event: EventOf<"sentence.ruled">): Partial<RunState> {
  const { ruling } = event;
  const withRuling = (verification: Verification): Verification => {
    const others = verification.rulings.filter(
      ({ section, sentence }) => section !== ruling.section || sentence !== ruling.sentence,
    );
    return { ...verification, rulings: [...others, ruling] };
  };
  if (!run.finished) return { verifying: run.verifying && withRuling(run.verifying) };

  const standing = standingVerification(run);
  if (!standing) return {};
  const verification = withRuling(standing);
  const verifications = run.verifications.with(-1, verification);
  const verdict = verdictAfterFinish({ ...run, verifications });
  const { stop } = run.finished;
  return {
    verifications,
    outcomes: [
      ...run.outcomes,
      { verdict, stop: verdict === "failed" || verdict === "stopped" ? stop : null, head: headOf(event) },
    ],
  };
}
