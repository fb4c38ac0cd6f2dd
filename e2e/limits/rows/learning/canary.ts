import { input } from "../../probes";
import { page, refused, x } from "../../row";

export const CANARY_ROWS = page("canary", "Canaries", [
  refused(
    "`share`, a whole percentage from 1",
    "run/canary#MAX_CANARY_SHARE",
    "",
    input("canaries.start", (share) => ({ share })),
  ),
  refused(
    "`runs`",
    "run/canary#MAX_CANARY_RUNS",
    "",
    input("canaries.start", (runs) => ({ runs })),
  ),
  refused(
    "The reason for a decision",
    "run/canary#MAX_DECISION_REASON_CHARACTERS",
    "characters",
    input("canaries.stop", (n) => ({ reason: x(n) })),
  ),
]);
