import { call, shell } from "../../../support/scripts";
import { taking } from "../../clock";
import { argument } from "../../probes";
import { inside, many, page, printing, refused, row, served, slow, within, x } from "../../row";
import { allOk } from "./common";

const job = (make) =>
  argument(async () => (await import("@/server/gateway/tools/background-job")).backgroundJobTool, make);

async function shelved(bytes, outputs) {
  const { shownOutput } = await import("@/server/gateway/shelf/long-output");
  const journal = { blobs: { put: async () => "a" } };
  return shownOutput({ vault: { redact: String }, journal, recorder: { run: { context: { outputs } } } }, x(bytes));
}

export const RUNS_ROWS = page("runs", "Runs", [
  refused(
    "`timeout_s` of a command (120 by default)",
    "gateway/tools/run-command#MAX_TIMEOUT_S",
    "",
    slow(async (n) =>
      (await import("@/server/gateway/tools/run-command")).runCommandTool.input.safeParse({
        command: "a",
        timeout_s: n,
      }),
    ),
  ),
  row(
    "Output of an agent's command",
    "base/shelf#MAX_KEPT_BYTES",
    "bytes",
    "Cut in the middle, and the command runs on",
    within(
      0.01,
      served(async (n, { run }) => (await run([shell(printing(n))])).last.kept.bytes >= n),
    ),
  ),
  row(
    "Any tool's result",
    "gateway/shelf/long-output#MAX_RESULT_BYTES",
    "bytes",
    "It becomes a [file](context.md#on-demand)",
    slow(async (n) => !(await shelved(n, [])).kept),
  ),
  refused(
    "Background jobs at once",
    "gateway/jobs#MAX_RUNNING_JOBS",
    "",
    allOk((n) => many(n, (each) => shell(`sleep ${600 + each}`, { background: true }))),
  ),
  row(
    "`workspace.setup`",
    "verify/setup#SETUP_TIMEOUT_MS",
    "ms",
    "Its processes are killed",
    inside(async (n, { run }) => {
      const { stopReason } = await taking(n, /SupervisorLink/, () => run([], { workspace: { setup: "sleep 0.5" } }));
      return stopReason !== "setup_failed";
    }),
  ),
  row(
    "Its output",
    "verify/setup#OUTPUT_BYTES",
    "bytes",
    "Cut in the middle",
    served(async (n, { run }) => (await run([], { workspace: { setup: printing(n) } })).journal.includes(x(n))),
  ),
  row(
    "Results that become files, in one run",
    "gateway/shelf/long-output#MAX_KEPT_BYTES_IN_RUN",
    "bytes",
    "Later results are cut in the middle",
    slow(async (n) => (await shelved(40_000, [{ bytes: n - 40_000 }])).kept !== undefined),
  ),
  refused(
    "Background jobs of one run",
    "gateway/jobs#MAX_JOBS",
    "",
    served(async (n, { run }) => {
      // Only some may run at once, so every eighth is waited for.
      const turns = many(n, (each) => [
        shell(`: ${each}`, { background: true }),
        ...(each % 8 === 7 ? [call("background_job", { action: "read", id: `job-${each + 1}`, wait_s: 60 })] : []),
      ]).flat();
      const { calls } = await run(turns);
      const refusal = calls.find(({ status }) => status !== "ok");
      return { ok: calls.length === turns.length && !refusal, refusal };
    }),
  ),
  row(
    "Output of one background job",
    "gateway/jobs#MAX_PRINTED_MIB * 2 ** 20",
    "bytes",
    "The job is stopped",
    served(async (n, { run }) => {
      const { journal } = await run([
        shell(`${printing(n)}; sleep 1`, { background: true }),
        call("background_job", { action: "read", id: "job-1", wait_s: 60 }),
      ]);
      return !journal.includes("stopped for printing");
    }),
  ),
  refused(
    "`wait_s` of a job's read",
    "gateway/tools/background-job#MAX_WAIT_S",
    "",
    job((n) => ({ wait_s: n })),
  ),
  refused(
    "The text that it waits for",
    200,
    "characters",
    job((n) => ({ until: x(n) })),
  ),
]);
