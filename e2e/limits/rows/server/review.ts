import { input } from "../../probes";
import { counting, page, refused, row, seenBy, served, within, x } from "../../row";
import { finished } from "./common";

export const REVIEW_ROWS = page("review", "Review", [
  refused(
    "Comments of a review",
    "run/follow-up#MAX_COMMENTS",
    "",
    served(
      counting(async (n, world) =>
        world.post("reviews.comment", { runId: (await finished(world)).runId, text: `c${n}` }),
      ),
    ),
  ),
  refused(
    "Their text together",
    "run/follow-up#MAX_COMMENTS_CHARACTERS",
    "characters",
    seenBy("e2e/receipt-review.test.ts", "refuses more than a follow-up can take"),
  ),
  refused(
    "Live links to a receipt",
    "auth/receipt-links#MAX_LIVE_LINKS",
    "",
    served(counting(async (_, world) => world.post("receipts.share", { runId: (await finished(world)).runId }))),
  ),
  refused(
    "A link's lifetime",
    "api/routers/receipt-links#MAX_SECONDS * 1000",
    "ms",
    input("receipts.share", (n) => ({ expiresInSeconds: Math.ceil(n / 1000) })),
  ),
  refused(
    "The time that a review reports",
    "api/inputs#MAX_REVIEW_MS",
    "ms",
    input("runs.requestChanges", (activeMs) => ({ activeMs })),
  ),
  refused(
    "The text of a search for receipts",
    200,
    "characters",
    input("receipts.search", (n) => ({ text: x(n) })),
  ),
  row(
    "A receipt's text that is searched",
    "search/entry#MAX_TEXT_CHARACTERS",
    "characters",
    "The rest is not found",
    within(
      0.01,
      served(async (n, { run, get }) => {
        const text = `wanted${n}`;
        for (const objective of [`${"a ".repeat(n / 2)}${text}`, `${text} follows`]) await run([], { objective });
        const found = () => get("receipts.search", { text }).then(({ items }) => items.length);
        // Receipts are filed in the order of their runs.
        return (await (await import("../../../support/site")).until(found)) === 2;
      }),
    ),
  ),
]);
