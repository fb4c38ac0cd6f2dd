import { input } from "../../probes";
import { page, refused, slow } from "../../row";

export const METRICS_ROWS = page("metrics", "Metrics", [
  refused(
    "Days, weeks or months of a trend",
    "metrics/periods#MAX_PERIODS",
    "",
    slow(async (n) =>
      (await import("@/server/metrics/periods")).periodsOf(
        { from: "1970-01-01", to: new Date((n - 1) * 86_400_000).toISOString().slice(0, 10) },
        "day",
      ),
    ),
  ),
  refused(
    "Groups of a split",
    "api/routers/metrics#MAX_GROUPS",
    "",
    input("metrics.report", (groups) => ({ groups })),
  ),
  refused(
    "The price of a minute of review",
    "metrics/price#MAX_REVIEW_MINUTE_USD",
    "USD",
    input("metrics.setReviewPrice", (usd) => ({ usd })),
  ),
]);
