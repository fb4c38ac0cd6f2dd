import { call } from "../../../support/scripts";
import { inside, padded, page, row, served } from "../../row";

export const INBOX_ROWS = page("inbox", "Inbox", [
  row(
    "An item's `title` and `gist`. The open item is whole.",
    "inbox/items#LINE_CHARACTERS",
    "characters",
    "Cut",
    served(async (n, { run, get }) => {
      const question = padded(`Q${n}`, n);
      await run([call("ask_human", { question })]);
      return (await get("inbox.list", { kind: "question" })).items.some(({ title, gist }) =>
        [title, gist].includes(question),
      );
    }),
  ),
  row(
    "Each of `inbox.counts`",
    "run/inbox#MAX_COUNTED",
    "",
    "It stops there, and the page shows 999+",
    inside(async (n, { pool, get }) => {
      await pool.query(
        `INSERT INTO inbox_items (id, organisation_id, project_id, kind, rank, since)
            SELECT 'limit' || n, organisation_id, id, 'audit', 0, now() FROM (SELECT * FROM projects LIMIT 1) AS project, generate_series(1, $1) AS n`,
        [n],
      );
      const { kinds } = await get("inbox.counts");
      await pool.query("DELETE FROM inbox_items WHERE id LIKE 'limit%'");
      return kinds.audit === n;
    }),
  ),
]);
