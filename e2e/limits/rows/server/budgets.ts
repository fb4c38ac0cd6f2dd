import { inside, page, refused, x } from "../../row";
import { count, listed } from "./common";

// Last, because other probes make projects.
export const BUDGETS_ROWS = page("budgets", "Budgets", [
  refused(
    "A project's name, of ASCII letters, digits, spaces, `.`, `_` and `-`, unique in any case",
    60,
    "characters",
    inside((n, { post }) => post("projects.create", { name: x(n) })),
  ),
  refused(
    "A cap, above 0",
    "api/routers/projects#MAX_CAP_USD",
    "USD",
    inside((dailyUsd, { post }) => post("projects.setLimits", { project: x(60), dailyUsd })),
  ),
  refused(
    "A project's concurrency",
    "api/routers/projects#MAX_CONCURRENCY",
    "",
    inside((concurrency, { post }) => post("projects.setLimits", { project: x(60), concurrency })),
  ),
  refused(
    "Projects of an organisation",
    "auth/projects#MAX_PROJECTS",
    "",
    count("projects.create", (n) => ({ name: `p${n}` }), listed("projects.list")),
  ),
]);
