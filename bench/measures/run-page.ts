import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "playwright-core";
import type { Lease } from "@/server/journal/lease";
import { pagesOfEvents } from "@/server/journal/read";
import type { JournalEvent } from "@/server/run/events";
import { delaysOf, watchSteps, withPage } from "../browser";
import { bare, leaseCopy } from "../copies";
import { inTurns, median, ms, percentile, times, type Figure } from "../figures";
import { serve } from "../processes";
import { idleTurns, type Rig, type Turn } from "../rig";

const EVENTS = 50_000;
const TURNS = 300;
const FILES = 100;
const LIVE_TURNS = 100;
const LIVE_TURN_MS = 150;
const FRAMES = 300;
const PIXELS_PER_FRAME = 100;
const PATIENCE_MS = 120_000;

/** Mostly reads of 12 lines, with words on every third turn, a write on every 50th and a failure on every 100th. */
function longScript(): Turn[] {
  return Array.from({ length: TURNS }, (_, turn): Turn => {
    const path = turn % 100 === 99 ? `missing-${turn}.js` : `module-${turn % FILES}.js`;
    const read = { tool: "read_file", args: { path, offset: 1 + Math.floor(turn / FILES), limit: 12 } };
    const write = { tool: "write_file", args: { path: "notes.md", content: `Looked at ${turn} places.\n` } };
    return {
      text: turn % 3 === 0 ? `I will look at place ${turn} next.` : undefined,
      calls: [turn % 50 ? read : write],
    };
  });
}

interface LongRun {
  /** Held here, so that no worker takes the run. */
  lease: Lease;
  /** The events of each further turn. */
  toCome: JournalEvent[][];
}

/** Drives a real run, and journals its turns again and again under a new id. */
async function longRun(rig: Rig): Promise<LongRun> {
  const source = join(rig.folder, "source");
  mkdirSync(source);
  for (let file = 0; file < FILES; file += 1) {
    const lines = Array.from({ length: 20 }, (_, line) => `export const value${file}_${line} = compute(${line});\n`);
    writeFileSync(join(source, `module-${file}.js`), lines.join(""));
  }
  const runId = await rig.start([...longScript(), ...idleTurns(LIVE_TURNS)], {
    workspace: { source },
    budget: { turns: 20_000 },
  });
  await rig.drive(runId);
  const events: JournalEvent[] = [];
  for await (const page of pagesOfEvents(rig.journal, runId)) events.push(...page);
  const starts = events.flatMap(({ type }, index) => (type === "model.replied" ? [index] : []));
  if (starts.length <= TURNS + LIVE_TURNS) throw new Error(`${runId} took only ${starts.length} turns.`);
  const turns = starts.slice(0, -1).map((start, index) => events.slice(start, starts[index + 1]));

  const lease = await leaseCopy(rig, events[0]);
  recordAgain(lease, events.slice(1, starts[0]));
  while (lease.run.head.seq < EVENTS) {
    recordAgain(lease, turns.slice(0, TURNS).flat());
    await lease.commit();
  }
  return { lease, toCome: turns.slice(TURNS) };
}

function recordAgain(lease: Lease, events: JournalEvent[]): void {
  for (const event of events.map(bare))
    lease.record(event.type === "model.replied" ? { ...event, turn: lease.run.turn + 1 } : event);
}

/** The least that a browser can do: fetch the same events as one file, parse them, and lay out a line for each reply. */
async function serveFloor(bodies: string[]): Promise<{ url: string; close(): void }> {
  const json = Buffer.from(`[${bodies.join(",")}]`);
  const html = `<body><script type="module">
    const events = await (await fetch("/events")).json();
    for (const { type, seq, reply } of events) {
      if (type !== "model.replied") continue;
      const line = document.body.appendChild(document.createElement("p"));
      line.textContent = seq + " " + JSON.stringify(reply.parts);
    }
    document.body.id = "loaded";
  </script>`;
  const server = createServer(({ url }, response) =>
    url === "/events" ? response.end(json) : response.setHeader("content-type", "text/html").end(html),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, close: () => server.close().closeAllConnections() };
}

/** Runs in the page. The time on its clock of the frame after the first in which `selector` is in the window. */
async function whenShown([selector, text = ""]: string[]): Promise<number> {
  const isShown = (element: Element): boolean => {
    const { top, bottom } = element.getBoundingClientRect();
    return top < innerHeight && bottom > 0 && (text === "" || element.textContent.includes(text));
  };
  while (![...document.querySelectorAll(selector!)].some(isShown)) await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
  return performance.now();
}

/** Runs in the page. Scrolls on from its middle in every frame, and gives the time that each took. */
async function scrollFrames([frames = 0, pixels = 0]: number[]): Promise<number[]> {
  scrollTo(0, document.documentElement.scrollHeight / 2);
  await new Promise((resolve) => setTimeout(resolve, 500));
  const stamps: number[] = [];
  while (stamps.length <= frames) {
    stamps.push(await new Promise(requestAnimationFrame));
    scrollBy(0, pixels);
  }
  return stamps.slice(1).map((stamp, index) => stamp - stamps[index]!);
}

export async function runPage(rig: Rig): Promise<Figure[]> {
  const long = await longRun(rig);
  const { runId } = long.lease.run;
  const query = "SELECT body FROM events WHERE run_id = $1 ORDER BY seq";
  const bodies = (await rig.journal.database.pool.query<{ body: string }>(query, [runId])).rows.map(({ body }) => body);
  const floor = await serveFloor(bodies);
  const server = await serve(rig, ["up", "--port", "0"], /running at (\S+)\n/);
  try {
    return await withPage(rig, async (page) => {
      page.setDefaultTimeout(PATIENCE_MS);
      const url = `${server.announced}/runs/${runId}`;
      const figures = await measureReading(page, url, floor.url, bodies);
      return [...figures, await measureFollowing(long, page, url)];
    });
  } finally {
    long.lease.abandon();
    floor.close();
    await server.stop();
  }
}

async function measureReading(page: Page, url: string, floorUrl: string, bodies: string[]): Promise<Figure[]> {
  const open = async (address: string, ...shown: string[]): Promise<number> => {
    await page.goto(address, { waitUntil: "commit" });
    return page.evaluate(whenShown, shown);
  };
  const frames = { belay: [] as number[], floor: [] as number[] };
  const scroll = async (whose: keyof typeof frames): Promise<number> =>
    frames[whose].push(...(await page.evaluate(scrollFrames, [FRAMES, PIXELS_PER_FRAME])));
  const medians = await inTurns(3, {
    first: () => open(url, "li[data-index]"),
    whole: () => open(`${url}?event=${bodies.length - 10}`, "[data-details]"),
    scroll: () => scroll("belay"),
    async search() {
      const began = await page.evaluate(() => performance.now());
      await page.getByLabel("Search the trace").fill("value77_9");
      await page.keyboard.press("Enter");
      return (await page.evaluate(whenShown, ["mark", "value77_9"])) - began;
    },
    floor: () => open(floorUrl, "#loaded"),
    scrollFloor: () => scroll("floor"),
  });

  const size = `${bodies.length.toLocaleString("en")} events, ${(bodies.join("").length / 1e6).toFixed(0)} MB`;
  const beside = `floor ${ms(medians.floor)}`;
  const [p95, floorP95] = [frames.belay, frames.floor].map((all) => percentile(all.slice(FRAMES), 0.95)) as [
    number,
    number,
  ];
  const against = (measure: string, value: number, most: number): Figure => ({
    measure,
    belay: ms(value),
    beside,
    result: times(value / medians.floor),
    target: `≤ ${most} ×`,
    met: value <= most * medians.floor,
  });
  return [
    against(`Run page (${size}): first steps shown`, medians.first, 1),
    against("Run page: all loaded, and scrolled to a link near the end", medians.whole, 3),
    against("Run page: a search through all output", medians.search, 0.5),
    {
      measure: `Run page: a frame while scrolling ${PIXELS_PER_FRAME} px in each`,
      belay: `p95 ${ms(p95)}, median ${ms(median(frames.belay.slice(FRAMES)))}`,
      beside: `floor p95 ${ms(floorP95)}`,
      result: times(p95 / floorP95),
      target: "≤ 2 ×",
      met: p95 <= 2 * floorP95,
    },
  ];
}

async function measureFollowing({ lease, toCome }: LongRun, page: Page, url: string): Promise<Figure> {
  await page.addInitScript(watchSteps);
  await page.goto(url);
  await Promise.all([page.waitForResponse(/runs\.events/), page.getByRole("button", { name: "Latest" }).click()]);
  const recordedAt: number[] = [];
  for (const turn of toCome) {
    await sleep(LIVE_TURN_MS);
    recordAgain(lease, turn);
    recordedAt.push(Date.now());
    await lease.commit();
  }
  await page.evaluate(whenShown, ["li[data-index]", `Step ${LIVE_TURNS - 1}.`]);
  const delays = await delaysOf(page, recordedAt);
  const p95 = percentile(delays, 0.95);
  return {
    measure: "Run page: a further event recorded → shown",
    belay: `p95 ${ms(p95)}`,
    beside: `median ${ms(median(delays))}`,
    result: ms(p95),
    target: "p95 ≤ 100 ms",
    met: p95 <= 100,
  };
}
