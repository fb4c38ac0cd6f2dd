import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { delaysOf, watchSteps, withPage } from "../browser";
import { inTurns, median, ms, percentile, timed, times, type Figure } from "../figures";
import { BELAY, serve, untilFinished, type Served } from "../processes";
import { idleTurns, type Rig } from "../rig";

const SHOWN_TURNS = 100;
const TURN_MS = 150;
const PAGE_LOAD_MS = 5000;
const LISTED_RUNS = 20;

async function withServer(rig: Rig, use: (server: Served) => Promise<Figure>): Promise<Figure[]> {
  const server = await serve(rig, ["up", "--port", "0"], /running at (\S+)\n/);
  try {
    return [await use(server)];
  } finally {
    await server.stop();
  }
}

export function liveView(rig: Rig): Promise<Figure[]> {
  return withServer(rig, ({ announced: url }) =>
    withPage(rig, async (page) => {
      await page.addInitScript(watchSteps);
      await page.goto(`${url}/runs`);
      const pause = { calls: [{ tool: "list_directory", args: { path: "." } }], delay_ms: PAGE_LOAD_MS };
      const runId = await rig.start([pause, ...idleTurns(SHOWN_TURNS, TURN_MS)]);
      await page.goto(`${url}/runs/${runId}`);
      await untilFinished(rig, [runId]);
      const recordedAt = (await rig.replyTimes(runId, SHOWN_TURNS + 2)).slice(1, -1);
      const delays = await delaysOf(page, recordedAt);
      const p95 = percentile(delays, 0.95);
      return {
        measure: "Event recorded → shown in the browser",
        belay: `p95 ${ms(p95)}`,
        beside: `median ${ms(median(delays))}`,
        result: ms(p95),
        target: "p95 ≤ 100 ms",
        met: p95 <= 100,
      };
    }),
  );
}

export function commandLine(rig: Rig): Promise<Figure[]> {
  return withServer(rig, async () => {
    const runIds: string[] = [];
    while (runIds.length < LISTED_RUNS) runIds.push(await rig.start([]));
    await untilFinished(rig, runIds);
    const env = rig.settings.env as NodeJS.ProcessEnv;
    const { belay, node } = await inTurns(21, {
      belay: () => timed(() => promisify(execFile)(BELAY, ["runs"], { env })),
      node: () => timed(() => promisify(execFile)(process.execPath, ["-e", "0"], { env })),
    });
    return {
      measure: "`belay runs` against a running server",
      belay: ms(belay),
      beside: `\`node -e 0\` ${ms(node)}`,
      result: times(belay / node),
      target: "≤ 4 ×",
      met: belay <= 4 * node,
    };
  });
}
