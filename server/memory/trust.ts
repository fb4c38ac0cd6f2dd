import { oneLine } from "@/server/base/visible";
import { listed } from "@/server/receipt/not-verified";
import { hasOutsideAgent } from "@/server/run/outside";
import type { RunState } from "@/server/run/state";

/** Why what the run wants to remember for the project has to wait for a person. Undefined when it need not. */
export function doubtAbout(run: RunState): string | undefined {
  const verdict = run.outcomes.at(-1)?.verdict;
  if (run.review?.decision === "rejected") return "A reviewer rejected its run.";
  if (run.audit?.decision === "rejected") return "An audit rejected its run.";
  if (run.review?.decision === "changes_requested") return "A reviewer asked for changes to its run.";
  const exposure = exposureOf(run);
  if (exposure) return exposure;
  if (verdict === undefined) return "Its run was reopened, and has not finished.";
  return verdict === "verified" ? undefined : `Its run ended ${verdict}.`;
}

/** How text that was written to mislead may have reached the run's agent. */
export function exposureOf(run: RunState): string | undefined {
  if (run.untrustedTools.length > 0)
    return oneLine(`Its run read untrusted content through ${listed(run.untrustedTools)}.`);
  if (run.reachedHosts.length > 0) return oneLine(`Its run's sandbox reached ${listed(run.reachedHosts)}.`);
  return hasOutsideAgent(run)
    ? "An outside agent wrote it, and Belay cannot see all that such an agent reads."
    : undefined;
}
