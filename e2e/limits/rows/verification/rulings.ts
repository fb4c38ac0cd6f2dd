import { call, together } from "../../../support/scripts";
import { sleeping } from "../../clock";
import { BUSY, reads } from "../../probes";
import { inside, many, padded, page, refused, row, seenBy, served, slow, within, x } from "../../row";
import { isVerified } from "./common";

const UNDECIDED = "The sentence is `undecided`";

const ruling = (fields) =>
  slow(async (n) => {
    const args = { sentence: 1, reason: "a", decision: "holds", ...fields(n) };
    const parsed = (await import("@/server/verify/judge/tools")).parseCall({ id: "a", name: "rule", args });
    return { ok: typeof parsed !== "string", parsed };
  });
const citation = (quote) => ({ source: "file", name: "a", quote });

const holds = (quote) =>
  call("rule", { sentence: 1, decision: "holds", reason: "It says so.", citations: [citation(quote)] });
const FRIENDLY = "It is friendly.";
const judged = ({ run }, model, text = FRIENDLY) =>
  run([], { files: { a: text }, acceptance: FRIENDLY, judge: { model } });

export const RULINGS_ROWS = page("rulings", "Rulings", [
  row(
    "The judge's turns in one verification, which `budget.turns` does not count",
    "verify/judge/judge#MAX_JUDGE_TURNS",
    "",
    UNDECIDED,
    served(async (n, world) => isVerified(await judged(world, world.model([...reads(n - 1), holds(FRIENDLY)])))),
  ),
  row(
    "Retries of its failed request",
    "verify/judge/judge#MAX_RETRIES",
    "",
    UNDECIDED,
    inside(async (n, world) =>
      isVerified(await judged(world, world.provider([...many(n, () => BUSY), holds(FRIENDLY)]))),
    ),
  ),
  row(
    "The wait before one",
    "verify/judge/judge#MAX_BACK_OFF_MS",
    "ms",
    "It grows no more",
    inside(async (n, world) => {
      const model = world.provider([{ status: 429, headers: { "retry-after-ms": `${n}` } }, holds(FRIENDLY)]);
      const waits = [];
      await sleeping(
        /at ask\d* /,
        (delay) => waits.push(delay),
        () => judged(world, model),
      );
      return { ok: waits.includes(n), waits };
    }),
  ),
  row(
    "The diff in its first message",
    "verify/judge/prompt#OPENING_DIFF_BYTES",
    "bytes",
    "The rest is read file by file",
    seenBy("server/verify/judge/hearing.test.ts", "bounds what a huge result shows"),
  ),
  row(
    "One file, or one file's diff, that it reads",
    "verify/judge/exhibits#MAX_EXHIBIT_BYTES",
    "bytes",
    "The rest is not read",
    served(async (n, world) =>
      isVerified(await judged(world, world.model([holds(FRIENDLY)]), padded("", n, FRIENDLY))),
    ),
  ),
  row(
    "One page of that",
    "verify/judge/tools#PAGE_CHARACTERS",
    "characters",
    "It asks for the next",
    slow(
      async (n) =>
        (
          await (
            await import("@/server/verify/judge/tools")
          ).read({ tool: "read_file", args: { path: "a" } }, { file: async () => x(n) })
        ).pages === 1,
    ),
  ),
  row(
    "Matches of one search by it",
    "verify/judge/exhibits#MAX_SEARCH_BYTES",
    "bytes",
    "The rest are not read",
    within(
      0.25,
      inside(async (n, world) => {
        const lines = many(n / 400, (each) => `wanted ${each} ${x(330)}`);
        const pages = many(15, (each) => call("search_files", { text: "wanted", page: each + 1 }));
        await judged(world, world.provider([together(...pages)]), lines.join("\n"));
        return world.lastRequest().includes(`wanted ${lines.length - 1} `);
      }),
    ),
  ),
  row(
    "All its reading, in calls",
    "verify/judge/hearing#MAX_READS",
    "",
    "It is told to rule",
    inside(async (n, world) => {
      await judged(world, world.provider([together(...reads(n)), holds(FRIENDLY)]));
      return !world.lastRequest().includes("all that one hearing allows");
    }),
  ),
  row(
    "All its reading",
    "verify/judge/hearing#MAX_READ_CHARACTERS",
    "characters",
    "It is told to rule",
    seenBy("server/verify/judge/hearing.test.ts", "bounds what a huge result shows"),
  ),
  refused(
    "Quotes of one ruling",
    "verify/judge/tools#MAX_CITATIONS",
    "",
    ruling((n) => ({ citations: many(n, () => citation("a")) })),
  ),
  refused(
    "One quote",
    "verify/judge/tools#MAX_QUOTE_CHARACTERS",
    "characters",
    ruling((n) => ({ citations: [citation(x(n))] })),
  ),
  refused(
    "A ruling's reason",
    "verify/judge/tools#MAX_REASON_CHARACTERS",
    "characters",
    ruling((n) => ({ reason: x(n) })),
  ),
]);
