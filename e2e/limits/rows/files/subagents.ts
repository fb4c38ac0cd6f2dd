import { argument } from "../../probes";
import { many, page, quick, refused, x } from "../../row";
import { harness } from "./common";

const delegated = (make) =>
  argument(async () => (await import("@/server/gateway/tools/delegate")).delegateTool(), make);

export const SUBAGENTS_ROWS = page("subagents", "Subagents", [
  refused(
    "`at_once`: read-only subagents that work side by side",
    "run/subagents#MAX_SUBAGENTS_AT_ONCE",
    "",
    quick((n) => harness({ "subagents.yaml": `at_once: ${n}` })),
  ),
  refused(
    "`per_run`: subagents of one run",
    "run/subagents#MAX_SUBAGENTS",
    "",
    quick((n) => harness({ "subagents.yaml": `per_run: ${n}` })),
  ),
  refused(
    "A subagent's task",
    "gateway/tools/delegate#MAX_CHARACTERS",
    "characters",
    delegated((n) => ({ task: x(n) })),
  ),
  refused(
    "Tools that are named for it",
    "gateway/tools/delegate#MAX_TOOLS",
    "",
    delegated((n) => ({ tools: many(n) })),
  ),
  refused(
    "Its `share` of the remaining budget",
    "gateway/tools/delegate#MAX_SHARE * 100",
    "percent",
    delegated((n) => ({ share: n / 100 })),
  ),
]);
