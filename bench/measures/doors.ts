import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { chromium } from "playwright-core";
import { operator } from "@/server/auth/caller";
import { createToken } from "@/server/auth/tokens";
import { ensureProgram } from "@/server/machine/programs";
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

/** Runs in the page. Notes when each step's text is first painted. */
function watchSteps(): void {
  const shownAt: number[] = [];
  Object.assign(window, { shownAt });
  new MutationObserver((records) => {
    const text = records.flatMap(({ addedNodes }) => [...addedNodes].map((node) => node.textContent)).join(" ");
    const steps = [...text.matchAll(/Step (\d+)\./g)].map(([, step]) => Number(step));
    requestAnimationFrame(() => steps.forEach((step) => (shownAt[step] ??= Date.now())));
  }).observe(document, { childList: true, subtree: true });
}

export function liveView(rig: Rig): Promise<Figure[]> {
  return withServer(rig, async ({ announced: url }) => {
    const { token } = await createToken(rig.journal.database, operator(), "bench");
    const executablePath = await ensureProgram("chromium", rig.settings);
    const browser = await chromium.launch({
      executablePath,
      args: ["--disable-gpu", "--disable-background-networking"],
    });
    try {
      const page = await browser.newPage({ extraHTTPHeaders: { authorization: `Bearer ${token}` } });
      await page.addInitScript(watchSteps);
      await page.goto(`${url}/runs`);
      const pause = { calls: [{ tool: "list_directory", args: { path: "." } }], delay_ms: PAGE_LOAD_MS };
      const runId = await rig.start([pause, ...idleTurns(SHOWN_TURNS, TURN_MS)]);
      await page.goto(`${url}/runs/${runId}`);
      await untilFinished(rig, [runId]);
      const shownAt = await page.evaluate(() => (window as unknown as { shownAt: (number | undefined)[] }).shownAt);
      const recordedAt = (await rig.replyTimes(runId, SHOWN_TURNS + 2)).slice(1, -1);
      const delays = recordedAt.map((at, step) => (shownAt[step] ?? Infinity) - at);
      const p95 = percentile(delays, 0.95);
      return {
        measure: "Event recorded → shown in the browser",
        belay: `p95 ${ms(p95)}`,
        beside: `median ${ms(median(delays))}`,
        result: ms(p95),
        target: "p95 ≤ 100 ms",
        met: p95 <= 100,
      };
    } finally {
      await browser.close();
    }
  });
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
