import { apiAt, type Api } from "@/cli/connect";
import { operator } from "@/server/auth/caller";
import { createToken } from "@/server/auth/tokens";
import { DAY_MS } from "@/server/base/durations";
import { dayOf } from "@/server/metrics/periods";
import { median, ms, percentile, timed, times, type Figure } from "../figures";
import { DAYS, PROJECTS, seedHistory } from "../history";
import { serve } from "../processes";
import { openRig, type Rig } from "../rig";

const RUNS = Number(process.env.BENCH_RUNS ?? 100_000);
const ROUNDS = 60;
const WARM_UP = 5;

const daysAgo = (days: number): string => dayOf(Date.now() - days * DAY_MS);
const YEAR = { from: daysAgo(DAYS - 1) };
const [BUSIEST, QUIETEST] = ["project-0", `project-${PROJECTS - 1}`];

/** Each gives how many things it found. `middle` is the number of the run half way through the history. */
type Question = (api: Api, middle: number) => Promise<number>;

const listed = async (page: Promise<{ items: unknown[] }>): Promise<number> => (await page).items.length;
const report =
  (input: Parameters<Api["metrics"]["report"]["query"]>[0]): Question =>
  async (api) =>
    (await api.metrics.report.query(input)).total.runs;

const QUESTIONS: Record<string, Question> = {
  Runs: (api) => listed(api.runs.list.query()),
  "Runs, a page half way back": (api, middle) => listed(api.runs.list.query({ cursor: String(middle) })),
  "Runs of the quietest project": (api) => listed(api.runs.list.query({ project: QUIETEST })),
  "Runs that wait": (api) => listed(api.runs.list.query({ status: "waiting", limit: 30 })),
  "Runs that await review": (api) => listed(api.runs.list.query({ awaitingReview: true })),
  "Runs with a verdict that none has": (api) => listed(api.runs.list.query({ verdict: "stopped" })),
  "Approvals, pending": (api) => listed(api.approvals.list.query({ limit: 30 })),
  "Approvals, answered": (api) => listed(api.approvals.list.query({ status: "answered" })),
  Inbox: (api) => listed(api.inbox.list.query()),
  "Inbox, receipts of one project": (api) => listed(api.inbox.list.query({ kind: "receipt", project: QUIETEST })),
  "Inbox counts": async (api) => (await api.inbox.counts.query()).kinds.receipt,
  Contracts: (api) => listed(api.contracts.list.query({ project: BUSIEST })),
  Projects: (api) => listed(api.projects.list.query()),
  "Search, a common word": (api) => listed(api.receipts.search.query({ text: "invoice" })),
  "Search, a rare word": (api) => listed(api.receipts.search.query({ text: "ticket77" })),
  "Search, two words that none has both of": (api) => listed(api.receipts.search.query({ text: "rounding timeout" })),
  "Search by verdict, agent and folder": (api) =>
    listed(api.receipts.search.query({ verdict: "verified", agent: "codex", path: "src/area3" })),
  "Search, one old week": (api) => listed(api.receipts.search.query({ from: daysAgo(306), to: daysAgo(300) })),
  "Metrics summary": async (api) => (await api.metrics.summary.query()).runs,
  "Metrics, 30 days": report({}),
  "Metrics, a year": report(YEAR),
  "Metrics, a year by model": report({ ...YEAR, split: "model" }),
  "Metrics, a year of one project by harness": report({ ...YEAR, project: BUSIEST, split: "harness" }),
  "Metrics, 30 days by contract": report({ split: "contract" }),
  "Metrics, a year by contract": report({ ...YEAR, split: "contract" }),
  "Metrics, a year of one contract by model": report({ ...YEAR, contract: "contract-0", split: "model" }),
  "Runs behind a metric": (api) => listed(api.metrics.runs.query({ ...YEAR, metric: "approval_wait" })),
  "Harness sheet": async (api) => (await api.harness.sheet.query({ project: BUSIEST })).runs,
};

interface Site {
  api: Api;
  runs: number;
  events: number;
}

/** Two installations with a year of runs, one with a tenth of the other's. They are asked in turn, over HTTP. */
export async function atScale(rig: Rig): Promise<Figure[]> {
  const smallRig = await openRig();
  const stops: (() => Promise<void>)[] = [];
  const open = async (own: Rig, runs: number): Promise<Site> => {
    const { events } = await seedHistory(own, runs);
    const { token } = await createToken(own.journal.database, operator(), "bench");
    const server = await serve(own, ["up", "--port", "0", "--no-worker"], /running at (\S+)\n/);
    stops.push(server.stop);
    return { api: apiAt(server.announced, token), runs, events };
  };
  try {
    const [small, large] = [await open(smallRig, RUNS / 10), await open(rig, RUNS)];
    console.error(`Seeded ${large.runs} runs with ${large.events} events, and ${small.runs} with ${small.events}.`);
    const figures: Figure[] = [];
    for (const [name, ask] of Object.entries(QUESTIONS)) figures.push(await compare(name, ask, large, small));
    return figures;
  } finally {
    for (const stop of stops) await stop();
    await smallRig.close();
  }
}

async function compare(name: string, ask: Question, large: Site, small: Site): Promise<Figure> {
  const once = (site: Site): Promise<number> => ask(site.api, site.runs / 2);
  for (const site of [large, small]) {
    if ((await once(site)) === 0 && !name.includes("none")) throw new Error(`"${name}" found nothing.`);
  }
  const [ofLarge, ofSmall]: [number[], number[]] = [[], []];
  for (let round = -WARM_UP; round < ROUNDS; round += 1) {
    const [one, other] = [await timed(() => once(large)), await timed(() => once(small))];
    if (round >= 0) [ofLarge[round], ofSmall[round]] = [one, other];
  }
  const [p95, smallP95] = [percentile(ofLarge, 0.95), percentile(ofSmall, 0.95)];
  return {
    measure: name,
    belay: `p95 ${ms(p95)}, median ${ms(median(ofLarge))}`,
    beside: `at a tenth: p95 ${ms(smallP95)}, median ${ms(median(ofSmall))}`,
    result: times(p95 / smallP95),
    target: "p95 ≤ 200 ms, ≤ 2 ×",
    met: p95 <= 200 && p95 <= 2 * smallP95,
  };
}
