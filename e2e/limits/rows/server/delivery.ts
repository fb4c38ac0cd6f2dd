import { execFileSync } from "node:child_process";
import { parseContract } from "@/server/contract/parse";
import { write } from "../../../support/scripts";
import { unless } from "../../probes";
import { counting, inside, many, page, quick, refused, row, served, slow, x } from "../../row";
import { connection, finishedRun, newProject } from "../../seeds";
import { inFolder } from "../../scratch";
import { hostIsDown } from "./common";

const delivered = (fields) =>
  quick((n) =>
    parseContract(
      JSON.stringify({ objective: "x", workspace: { source: "." }, deliver: { to: "pull_request", ...fields(n) } }),
    ),
  );

export const DELIVERY_ROWS = page("delivery", "Delivery", [
  refused(
    "`rounds` of rebasing",
    "contract/deliver#MAX_ROUNDS",
    "",
    delivered((rounds) => ({ rounds })),
  ),
  refused(
    "A branch's name",
    "contract/deliver#MAX_BRANCH_CHARACTERS",
    "characters",
    delivered((n) => ({ target: x(n) })),
  ),
  refused(
    "Deliveries of one run",
    "automation/delivery/request#MAX_DELIVERIES_OF_A_RUN",
    "",
    served(
      counting(async (_, world) => {
        const { until } = await import("../../../support/site");
        const { runId } = await world.shared("delivered", () =>
          world.run([write("b", "b")], { files: { a: "a" }, acceptance: { file: "b" } }),
        );
        const request = () => world.post("delivery.request", { runId, to: "patch" });
        await until(() => request().catch((error) => !/under way/.test(error.message) && Promise.reject(error)));
      }),
    ),
  ),
  row(
    "Tries of a delivery while its forge is down",
    "automation/delivery/advance#MAX_FAILURES",
    "",
    "A person is asked",
    slow(async (n) => {
      const { afterFailure } = await import("@/server/automation/delivery/advance");
      const moves = [];
      const job = { signal: {}, hasBegun: true, delivery: { ask: {} }, move: async ({ kind }) => moves.push(kind) };
      for (let failures = 0; failures < n - 1; failures++)
        await afterFailure({ ...job, row: { failures } }, await hostIsDown());
      return !moves.includes("blocked");
    }),
  ),
  row(
    "Follow-ups that start unasked",
    "automation/delivery/follow-up#MAX_FOLLOW_UPS",
    "",
    "A person is asked",
    inside(async (n, world) => {
      const { answerComments } = await import("@/server/automation/delivery/follow-up");
      const forge = {
        reviewComments: async () => [{ id: "a", kind: "review", author: "a", body: "Again." }],
        canWrite: async () => true,
      };
      const followUps = many(n - 1, () => ({ because: "comment" }));
      const delivery = { ask: { kind: "result", terms: {} }, request: {}, comments: [], followUps };
      const job = {
        ...world,
        delivery,
        forge: async () => ({ forge }),
        stageStatus: async () => "pending",
        async move() {},
      };
      return unless(/most that start unasked/, async () => answerComments(job, { run: await finishedRun(world) }, 1));
    }),
  ),
  row(
    "Labels of an issue that a stage opens",
    "automation/delivery/stage-requests#MAX_LABELS",
    "",
    "The stage fails",
    inside(async (n, world) => {
      const { askOf } = await import("@/server/automation/delivery/stage-requests");
      return askOf(
        world.journal,
        { kind: "open_issue", options: {}, inputs: { labels: many(n) } },
        await finishedRun(world),
        [],
      );
    }),
  ),
  row(
    "Watching a target for reverts, after its last merge",
    "automation/delivery/watches#WATCH_DAYS",
    "days",
    "It ends",
    inside(async (n, world) => {
      const { claimWatches, watchTarget } = await import("@/server/automation/delivery/watches");
      const row = await newProject(world, `watch ${n}`);
      const { id } = await world.journal.database.prisma.forgeConnection.create({ data: connection(row, "a") });
      const delivery = { end: { kind: "merged", commit: "a" }, place: { connectionId: id, target: "main" } };
      // Never committed, so that the worker does not look at this forge.
      const pool = await world.pool.connect();
      try {
        await pool.query("BEGIN");
        await watchTarget({ journal: { database: { pool } }, row, delivery });
        await pool.query("UPDATE watched_targets SET due_at = 'epoch', until = until - $1::interval", [
          `${n} days -1 minute`,
        ]);
        await claimWatches({ database: { pool } }, 1);
        return (await pool.query("SELECT FROM watched_targets WHERE due_at > now()")).rowCount === 1;
      } finally {
        pool.release(true);
      }
    }),
  ),
  row(
    "Commits of the target that are searched for them",
    "automation/delivery/remote#HISTORY_DEPTH",
    "",
    "Older ones are not seen",
    slow((n) =>
      inFolder({}, async (folder) => {
        const { Remote } = await import("@/server/automation/delivery/remote");
        const git = (args, input) => `${execFileSync("git", args.split(" "), { cwd: folder, input })}`.trim();
        git("init --bare --quiet forge");
        git(
          "-C forge fast-import --quiet",
          "commit refs/heads/main\ncommitter a <a@belay.invalid> 0 +0000\ndata 1\na\n".repeat(n),
        );
        const remote = new Remote(
          { env: {}, allowHosts: [] },
          { remote: () => ({ url: `file://${folder}/forge` }) },
          folder,
        );
        return (await remote.history("main", git("-C forge rev-parse main"))).length === n;
      }),
    ),
  ),
]);
