import { readWorkKind } from "@/server/contract/work-kind";
import { inside, many, padded, page, quick, refused, row, slow, x } from "../../row";
import { finishedRun } from "../../seeds";
import { inProject, passesInput, posts } from "./common";

const dial = (fields) => posts("autonomy.set", (n) => ({ kind: "limits", ...fields(n) }));
const dialTool = (caps) =>
  passesInput(
    "autonomy.set",
    (n) => ({ kind: "limits", tools: [{ name: "absent", perRun: 1, perDay: 100_000, ...caps(n) }] }),
    /absent/,
  );

export const AUTONOMY_ROWS = page("autonomy", "Autonomy", [
  refused(
    "A kind of work, of letters, digits, `-` and `_` in any case",
    40,
    "characters",
    quick((n) => readWorkKind(x(n))),
  ),
  refused(
    "Dials of a project",
    "run/dial#MAX_DIALS",
    "",
    inProject("dials", "autonomy.set", (n) => ({ kind: `k${n}`, audit: 50 })),
  ),
  refused(
    "Each list of a dial",
    "api/routers/autonomy#MAX_LISTED",
    "items",
    dial((n) => ({ paths: many(n) })),
  ),
  refused(
    "`share` and `audit`, from 1",
    100,
    "",
    dial((audit) => ({ audit })),
  ),
  refused(
    "`maxFiles`",
    10_000,
    "",
    dial((maxFiles) => ({ maxFiles })),
  ),
  refused(
    "`maxLines`",
    1_000_000,
    "",
    dial((maxLines) => ({ maxLines })),
  ),
  refused(
    "A tool's cap for a run",
    1000,
    "",
    dialTool((perRun) => ({ perRun })),
  ),
  refused(
    "A tool's cap for a day",
    100_000,
    "",
    dialTool((perDay) => ({ perDay })),
  ),
  row(
    "A diff that the dial accepts",
    "automation/autonomy/decide#MAX_PATCH_BYTES",
    "bytes",
    "A person reviews it",
    inside(async (n, world) => {
      const { readCase } = await import("@/server/automation/autonomy/decide");
      const run = await finishedRun(world);
      const patch = await world.journal.blobs.put(
        Buffer.from(padded("diff --git a/a b/a\n--- /dev/null\n+++ b/a\n@@ -0,0 +1 @@\n+", n, "\n")),
      );
      const { lines } = await readCase(world.journal, { ...run, finished: { ...run.finished, patch } });
      return lines !== null;
    }),
  ),
  row(
    "The dial's reasons that are kept for one run",
    "automation/autonomy/eligibility#MAX_REASONS",
    "",
    "The rest are left out",
    slow(async (n) => {
      const { obstaclesOf } = await import("@/server/automation/autonomy/eligibility");
      const run = { isVerified: true, personsSentences: many(n), paths: [], digests: [], risks: [] };
      return obstaclesOf(run, { paths: [], exclude: [] }).length === n;
    }),
  ),
]);
