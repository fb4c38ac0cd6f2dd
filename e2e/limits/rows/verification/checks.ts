import { relative } from "node:path";
import { setFlagsFromString } from "node:v8";
import { packageRoot } from "@/server/machine/package-root";
import { readSarif } from "@/server/verify/declared/sarif";
import { write } from "../../../support/scripts";
import { taking } from "../../clock";
import { unless } from "../../probes";
import { inside, keyed, many, padded, page, row, seenBy, served, slow, within, x } from "../../row";
import { inFolder } from "../../scratch";
import { isVerified, NO_EVIDENCE, recorded } from "./common";

const FAILS = "The check fails";
const sarif = (results) => JSON.stringify({ runs: [{ tool: { driver: { name: "a" } }, results }] });

const checked = (item, files = () => undefined) => served((n, world) => world.check(item(n, world), files(n)));

const findings = (make, isWhole) =>
  slow(async (n) =>
    isWhole(
      (await import("@/server/verify/declared/findings")).bounded({ status: "failed", findings: make(n) }).findings,
      n,
    ),
  );

/** The journal of a `browser` check on a page with this script. */
async function browsed({ run }, script, fields) {
  const server = `require("http").createServer(({ url }, response) => {
    const [, delay] = url.split("/after/");
    if (delay) setTimeout(() => response.setHeader("content-type", "text/javascript").end(), delay);
    else response.setHeader("content-type", "text/html").end(require("fs").readFileSync("page.html"));
  }).listen(3000);`;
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

export const CHECKS_ROWS = page("checks", "Checks", [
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
      const found = sarif([{ ruleId: "a", level: "error", message: { text: "a" }, locations: [{ physicalLocation }] }]);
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
    within(
      0.25,
      served(async (n, world) =>
        isVerified(await browsed(world, `document.write('<script src="/after/${n}"></' + "script>");`)),
      ),
    ),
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
]);
