import { relative } from "node:path";
import { setFlagsFromString } from "node:v8";
import { parseContract } from "@/server/contract/parse";
import { packageRoot } from "@/server/machine/package-root";
import { readSarif } from "@/server/verify/declared/sarif";
import { readReportFiles } from "@/server/verify/reports/read";
import { call, together, write } from "../../support/scripts";
import { sleeping, taking } from "../clock";
import { BUSY, reads, unless } from "../probes";
import {
  inside,
  keyed,
  many,
  padded,
  page,
  printing,
  quick,
  refused,
  row,
  seenBy,
  served,
  slow,
  untested,
  within,
  x,
} from "../row";
import { inFolder } from "../scratch";

// Checks, their reports and the judge.

const NO_EVIDENCE = "It is no evidence";
const FAILS = "The check fails";
const UNDECIDED = "The sentence is `undecided`";

const reportOf = (text) => readReportFiles([{ path: "report", bytes: Buffer.from(text) }]);
const isRead = (text) => (n) => {
  const { fault } = reportOf(text(n));
  return { ok: !fault, fault };
};
const junit = (attributes, inner = "") => `<testsuite><testcase ${attributes}>${inner}</testcase></testsuite>`;
const sarif = (results) => JSON.stringify({ runs: [{ tool: { driver: { name: "a" } }, results }] });

const checked = (item, files = () => undefined) => served((n, world) => world.check(item(n, world), files(n)));
/** The evidence of one acceptance item, as the journal has it. */
const recorded = (item, files, isWhole) =>
  served(async (n, { run }) => {
    const { events } = await run([], { acceptance: [item(n)], files: files(n) });
    const evidence = JSON.stringify(events.filter(({ type }) => type.startsWith("check.")));
    return { ok: isWhole(evidence, n), evidence: evidence.slice(0, 300) };
  });
const ANY_FILES = () => ({ a: "a" });

const findings = (make, isWhole) =>
  slow(async (n) =>
    isWhole(
      (await import("@/server/verify/declared/findings")).bounded({ status: "failed", findings: make(n) }).findings,
      n,
    ),
  );

const ruling = (fields) =>
  slow(async (n) => {
    const args = { sentence: 1, reason: "a", decision: "holds", ...fields(n) };
    const parsed = (await import("@/server/verify/judge/tools")).parseCall({ id: "a", name: "rule", args });
    return { ok: typeof parsed !== "string", parsed };
  });
const citation = (quote) => ({ source: "file", name: "a", quote });

/** The journal of a `browser` check on a page with this script. */
async function browsed({ run }, script, fields) {
  const server = `require("http").createServer((_, response) => response.setHeader("content-type", "text/html").end(require("fs").readFileSync("page.html"))).listen(3000);`;
  const files = {
    "server.cjs": server,
    "page.html": `<!doctype html><html lang="en"><title>A</title><main><h1>A</h1></main><script>${script}</script>`,
  };
  const browser = { start: "node server.cjs", url: "http://localhost:3000/", ...fields };
  return run([], { files, acceptance: { browser } });
}

const queried = (query) =>
  inside(async (n, { pool }) => {
    const { onThread } = await import("@/server/verify/declared/thread");
    const client = await pool.connect();
    const { host, port, user, password, database } = client;
    client.release();
    const way = host.startsWith("/")
      ? { kind: "socket", path: `${host}/.s.PGSQL.${port}` }
      : { kind: "direct", addresses: [host], target: { host, port } };
    const input = { login: { user, password, database, ssl: false }, query: query(n), way };
    const { problem } = await onThread("query", input, { doing: "It", signal: new AbortController().signal });
    return { ok: !problem, problem };
  });

const holds = (quote) =>
  call("rule", { sentence: 1, decision: "holds", reason: "It says so.", citations: [citation(quote)] });
const FRIENDLY = "It is friendly.";
const judged = ({ run }, model, text = FRIENDLY) =>
  run([], { files: { a: text }, acceptance: FRIENDLY, judge: { model } });
const isVerified = ({ verdict, receipt }) => ({ ok: verdict === "verified", why: receipt.notVerified });

export const VERIFICATION = [
  ...page("verification", "Verification", [
    row(
      "A check's kept output. The agent gets 8,000 bytes.",
      "verify/execute#OUTPUT_BYTES",
      "bytes",
      "Cut in the middle",
      recorded(
        (n) => ({ run: printing(n) }),
        ANY_FILES,
        (evidence, n) => evidence.includes(x(n)),
      ),
    ),
    row(
      "Tests that are listed for one check",
      "verify/command-check#MAX_CASES_SHOWN",
      "",
      "Failed ones come first, and the artifact `tests.json` has them all",
      recorded(
        (n) => ({ run: `echo 1..${n}; seq -f 'ok - t%g' ${n}`, report: "tap" }),
        ANY_FILES,
        (evidence) => !evidence.includes("tests.json"),
      ),
    ),
    refused(
      "Files that one `report`, `artifacts` or `file` glob matches",
      "workspace/loose-files#MAX_MATCHES",
      "",
      slow((n) =>
        inFolder(
          keyed(n, (each) => [`f${each}`, ""]),
          async (folder) => (await import("@/server/workspace/loose-files")).findFiles(folder, "*"),
        ),
      ),
    ),
    row(
      "One `artifacts` glob",
      "verify/execute#MAX_ARTIFACT_BYTES",
      "bytes",
      "Its files are not kept",
      recorded(
        (n) => ({ run: `truncate -s ${n} large`, artifacts: "large" }),
        ANY_FILES,
        (evidence) => evidence.includes('"name":"large"'),
      ),
    ),
    row(
      "Test files that get canaries",
      "verify/canary-run#MAX_PLANTED_FILES",
      "",
      "The rest get none",
      slow(async (n) => {
        const { calibrateCanaries } = await import("@/server/verify/canary-run");
        const opened = [];
        const lab = {
          recorder: { run: { hidden: [], base: {} } },
          store: { readFile: async (_, path) => void opened.push(path) },
        };
        const guard = { testFiles: many(n, (each) => `f${each}.test.js`), readOnly: [] };
        await calibrateCanaries({ lab, guard }, { name: "a", run: "npm test", canaries: true });
        return opened.length === n;
      }),
    ),
    row(
      "Read-only files of a check, with their folders",
      "verify/guard#MAX_READ_ONLY_MOUNTS",
      "",
      "Only protected files are held, and RISKS says so",
      slow(async (n) => {
        const { guardOf } = await import("@/server/verify/guard");
        const { contract } = parseContract("objective: x\nconstraints: { protect: n* }");
        const run = { contract, base: {}, unapprovedPaths: [] };
        return !(await guardOf({ recorder: { run }, store: { listPaths: async () => many(n) } }, [])).partlyWritable;
      }),
    ),
    row(
      "Time for a service to be ready",
      "verify/services#READY_TIMEOUT_MS",
      "ms",
      "The set-up fails",
      seenBy("server/verify/services.test.ts", "gives up on a `ready` that hangs"),
    ),
    row(
      "Trying a contract's checks (`check --try`)",
      "engine/try-contract#MAX_MINUTES * 60_000",
      "ms",
      "It is stopped",
      inside(async (n, { post }) => {
        const contract = "objective: x\nacceptance: { run: echo $((6 * 7))-ran }";
        return JSON.stringify(await taking(n, /tryIn/, () => post("contracts.try", { contract }))).includes("42-ran");
      }),
    ),
  ]),
  ...page("reports", "Reports", [
    row(
      "All report files of a check, or its TAP",
      "verify/reports/limits#MAX_REPORT_BYTES",
      "bytes",
      NO_EVIDENCE,
      slow(isRead((n) => padded("1..1\nok 1\n#", n))),
    ),
    row(
      "Tests in them",
      "verify/reports/limits#MAX_CASES",
      "",
      NO_EVIDENCE,
      slow(isRead((n) => `1..${n}\n${"ok - a\n".repeat(n)}`)),
    ),
    row(
      "A report's nesting",
      "verify/reports/limits#MAX_DEPTH",
      "levels",
      NO_EVIDENCE,
      quick(isRead((n) => junit('name="a"', "<a>".repeat(n - 2) + "</a>".repeat(n - 2)))),
    ),
    row(
      "Its lines, or its JSON objects and lists",
      "verify/reports/limits#MAX_ITEMS",
      "",
      NO_EVIDENCE,
      slow(isRead((n) => `1..1\nok 1\n${"a\n".repeat(n - 2)}`)),
    ),
    row(
      "Attributes of an XML element",
      "verify/reports/junit#MAX_ATTRIBUTES",
      "",
      NO_EVIDENCE,
      quick(isRead((n) => junit(many(n, (each) => `a${each}=""`).join(" ")))),
    ),
    row(
      "A test's name",
      "verify/reports/limits#MAX_NAME_LENGTH",
      "characters",
      "Cut",
      quick((n) => reportOf(junit(`name="${x(n)}"`)).cases[0].name === x(n)),
    ),
    row(
      "A failure's text",
      "verify/reports/limits#MAX_MESSAGE_BYTES",
      "bytes",
      "Cut",
      quick((n) => reportOf(junit('name="a"', `<failure>${x(n)}</failure>`)).cases[0].message === x(n)),
    ),
  ]),
  ...page("checks", "Checks", [
    row(
      "Findings of one check",
      "verify/declared/findings#MAX_FINDINGS",
      "",
      "The rest are counted",
      findings(many, (lines) => !lines.at(-1).includes("not shown")),
    ),
    row(
      "One finding",
      "verify/declared/findings#MAX_FINDING_CHARACTERS",
      "characters",
      "Cut",
      findings(
        (n) => [x(n)],
        ([line], n) => line === x(n),
      ),
    ),
    row(
      "Parsing, validating or evaluating for a check, on a thread of its own",
      "verify/declared/thread#MAX_THREAD_SECONDS",
      "seconds",
      NO_EVIDENCE,
      slow(async (n) => {
        const { onThread } = await import("@/server/verify/declared/thread");
        return unless(/took over/, () =>
          taking(n * 1000, /onThread/, () =>
            onThread("outline", [], { doing: "It", signal: new AbortController().signal }),
          ),
        );
      }),
    ),
    row(
      "The heap of any such thread",
      "machine/thread#MAX_HEAP_MEGABYTES * 2 ** 20",
      "bytes",
      "Its work fails",
      within(
        0.25,
        slow(async (n) => {
          const { answerOf, startThread } = await import("@/server/machine/thread");
          const script = `import { parentPort, workerData } from "node:worker_threads";
          const kept = Array.from({ length: workerData / 2 ** 17 }, () => Array(2 ** 14).fill(0.5));
          parentPort.postMessage(kept.length);`;
          // The cap on this process would take the place of the thread's own.
          setFlagsFromString("--max-old-space-size=0");
          return inFolder({ "fill.mjs": script }, async (folder) => {
            const thread = startThread(relative(packageRoot(), `${folder}/fill.mjs`), n);
            return answerOf(thread, 60).finally(() => thread.terminate());
          });
        }),
      ),
    ),
    row(
      "Files that `file` keeps",
      "verify/declared/file#MAX_KEPT_FILES",
      "",
      "The rest are checked, and not kept",
      recorded(
        () => ({ file: "f*" }),
        (n) => keyed(n, (each) => [`f${each}`, "a"]),
        (evidence) => !evidence.includes("not kept"),
      ),
    ),
    row(
      "Their size",
      "verify/declared/file#MAX_KEPT_BYTES",
      "bytes",
      "The rest are checked, and not kept",
      recorded(
        () => ({ file: "a" }),
        (n) => ({ a: x(n) }),
        (evidence) => !evidence.includes("not kept"),
      ),
    ),
    row(
      "The files of `json`, in all",
      "verify/declared/json#MAX_JSON_BYTES",
      "bytes",
      FAILS,
      checked(
        () => ({ json: { path: "a.json", schema: { type: "string" } } }),
        (n) => ({ "a.json": padded('"', n, '"') }),
      ),
    ),
    row(
      "A schema or data file",
      "verify/declared/reading#MAX_BASE_FILE_BYTES",
      "bytes",
      NO_EVIDENCE,
      checked(
        () => ({ json: { path: "a.json", schema: "schema.json" } }),
        (n) => ({ "a.json": "1", "schema.json": padded('{"title":"', n, '"}') }),
      ),
    ),
    row(
      "The files of `markdown`, in all",
      "verify/declared/markdown/outline#MAX_MARKDOWN_BYTES",
      "bytes",
      FAILS,
      checked(
        () => ({ markdown: { path: "a.md" } }),
        (n) => ({ "a.md": padded("# A\n\nText.\n\n```text\n", n, "\n```\n") }),
      ),
    ),
    row(
      "Their links",
      "verify/declared/markdown/links#MAX_LINKS",
      "",
      FAILS,
      checked(
        () => ({ markdown: { path: "a.md" } }),
        (n) => ({ "a.md": `# A\n\n${many(n, (each) => `[link ${each}](#a)`).join("\n\n")}\n` }),
      ),
    ),
    row(
      "Those that are fetched",
      "verify/declared/markdown/web-links#MAX_WEB_LINKS",
      "",
      FAILS,
      served((n, { check, service }) =>
        check(
          { markdown: { path: "a.md", links: "all" } },
          { "a.md": `# A\n\n${many(n, (each) => `[link ${each}](${service}/bytes/${each})`).join("\n\n")}\n` },
        ),
      ),
    ),
    row(
      "Files that their anchors point into",
      "verify/declared/markdown/links#MAX_LINKED_BYTES",
      "bytes",
      NO_EVIDENCE,
      checked(
        () => ({ markdown: { path: "a.md" } }),
        (n) => ({ "a.md": "# A\n\nSee [B](b.md#b).\n", "b.md": padded("# B\n\n```text\n", n, "\n```\n") }),
      ),
    ),
    row(
      "SARIF of a `scan`",
      "verify/declared/scan#MAX_SARIF_BYTES",
      "bytes",
      NO_EVIDENCE,
      checked(
        () => ({ scan: { run: "cp clean scan.sarif", report: "scan.sarif" } }),
        (n) => ({ clean: sarif([]).padEnd(n) }),
      ),
    ),
    row(
      "Results of one run in it",
      "verify/declared/sarif#MAX_RESULTS",
      "",
      NO_EVIDENCE,
      slow((n) => Array.isArray(readSarif(sarif(many(n, () => ({}))), []))),
    ),
    row(
      "Lines of a finding that are compared",
      "verify/declared/scan#COMPARED_LINES",
      "",
      "The rest are ignored",
      served(async (n, { run }) => {
        const physicalLocation = { artifactLocation: { uri: "a" }, region: { startLine: 1, endLine: n } };
        const found = sarif([
          { ruleId: "a", level: "error", message: { text: "a" }, locations: [{ physicalLocation }] },
        ]);
        const { journal } = await run([write("a", `${"a\n".repeat(n - 1)}changed\n`)], {
          files: { a: "a\n".repeat(n), found },
          acceptance: { scan: { run: "cp found scan.sarif", report: "scan.sarif" } },
        });
        return journal.includes("1 finding that the base does not");
      }),
    ),
    row(
      "A check's HTTP request",
      "verify/declared/get#TIMEOUT_MS",
      "ms",
      "It has no reply",
      inside(async (n, { run, service }) => {
        const { journal } = await taking(n, /exchangeVia/, () =>
          run([], { acceptance: { http: `${service}/slow/200` } }),
        );
        return !journal.includes(" in 30 s");
      }),
    ),
    row(
      "Its reply",
      "verify/declared/get#MAX_BODY_BYTES",
      "bytes",
      NO_EVIDENCE,
      checked((n, { service }) => ({ http: { url: `${service}/bytes/${n}`, until: "body != ''", within: "1s" } })),
    ),
    row(
      "A check's query",
      "verify/declared/thread/query.mjs#TIMEOUT_MS",
      "ms",
      "It has no result",
      within(
        0.1,
        queried((n) => `SELECT pg_sleep(${n / 1000})`),
      ),
    ),
    row(
      "Its rows",
      "verify/declared/thread/query.mjs#MAX_ROWS",
      "",
      NO_EVIDENCE,
      seenBy("server/verify/declared/read-back.test.ts", "SELECT generate_series(1, 1001)"),
    ),
    row(
      "Its result",
      "verify/declared/thread/query.mjs#MAX_BYTES",
      "bytes",
      NO_EVIDENCE,
      within(
        0.001,
        queried((n) => `SELECT repeat('a', ${n})`),
      ),
    ),
    row(
      "Loading a page for `browser`",
      "verify/declared/inside/browse.mjs#LOAD_MS",
      "ms",
      FAILS,
      untested("it would take minutes, since no probe can move the clock inside the sandbox"),
    ),
    row(
      "One step of it, or its expectations",
      "verify/declared/inside/browse.mjs#APPEAR_MS",
      "ms",
      FAILS,
      within(
        0.6,
        served(async (n, world) =>
          isVerified(
            await browsed(world, `setTimeout(() => document.querySelector("main").append("Arrived"), ${n});`, {
              expect: "Arrived",
            }),
          ),
        ),
      ),
    ),
    row(
      "Errors of the page that it lists",
      "verify/declared/inside/browse.mjs#MAX_ERRORS",
      "",
      "The rest are left out",
      served(async (n, world) =>
        (await browsed(world, `for (let n = 1; n <= ${n}; n++) console.error("fault " + n + "!");`)).journal.includes(
          `fault ${n}!`,
        ),
      ),
    ),
    row(
      "The height of its screenshots",
      "verify/declared/inside/browse.mjs#TALLEST_SHOT",
      "pixels",
      "Cut",
      inside(async (n, world) => {
        const { events } = await browsed(world, `document.documentElement.style.height = "${n}px";`);
        const { digest } = JSON.parse(/\{[^{}]*"desktop\.png"[^{}]*\}/.exec(JSON.stringify(events))[0]);
        const height = Buffer.from(await world.journal.blobs.get(digest)).readUInt32BE(20);
        return { ok: height === n, height };
      }),
    ),
    row(
      "Output of a `metric`",
      "verify/declared/metric#MAX_PRINTED_BYTES",
      "bytes",
      NO_EVIDENCE,
      checked((n) => ({ metric: { run: `printf '%${n}s' 1`, max: 1 } })),
    ),
  ]),
  ...page("rulings", "Rulings", [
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
  ]),
];
