import { execFile } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { packageRoot } from "@/server/machine/package-root";
import { FULL } from "@/server/machine/testing/full";

// The caps only catch blow-ups. A server that a probe starts inherits the one on its heap.
const HEAP_MB = 1024;
const PEAK_BYTES = 2 * 2 ** 30;
const PROBE_MS = 180_000;
const CAP_MS = { quick: 100_000, slow: 600_000, served: 1_200_000, inside: 900_000 };
const KINDS = Object.keys(CAP_MS);

const START = "<!-- prettier-ignore-start -->";
const ELSEWHERE = " \\*";

const root = packageRoot();
const read = (path) => readFileSync(join(root, path), "utf8");

// From here the bundle finds its packages, and the checkout two folders up.
const outdir = mkdtempSync(join(root, "node_modules/.limits-"));
afterAll(() => rmSync(outdir, { recursive: true }));
await build({
  entryPoints: [join(root, "e2e/limits/prober.ts")],
  outdir,
  outExtension: { ".js": ".mjs" },
  alias: { "@": root },
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  packages: "external",
});

/** `BELAY_TEST_LIMITS` narrows the probes to the rows that it matches. */
function probe(kind) {
  const args = [join(outdir, "prober.mjs"), kind, process.env.BELAY_TEST_LIMITS ?? ""];
  const env = { ...process.env, NODE_OPTIONS: `--max-old-space-size=${HEAP_MB}` };
  return new Promise((resolve, reject) => {
    execFile(process.execPath, args, { env, timeout: CAP_MS[kind], maxBuffer: Infinity }, (error, stdout) => {
      const [rows, ...results] = stdout
        .split("\n")
        .slice(0, -1)
        .map((line) => JSON.parse(line));
      if (rows) resolve({ rows, results, fault: error?.message });
      else reject(error);
    });
  });
}

const first = await probe("quick");
const rowsOf = (...kinds) => first.rows.filter(({ test }) => kinds.includes(test?.kind));

// `npx vitest run e2e/limits/table -u` rewrites it.
it("the manual's table has every row, with the figure that the code has", async () => {
  const line = ({ what, limit, beyond, test }) =>
    `| ${what} | ${limit} | ${beyond}${test.kind === "elsewhere" ? ELSEWHERE : ""} |`;
  const titles = [...new Set(first.rows.map(({ title }) => title))].sort((a, b) => a.localeCompare(b, "en"));
  const sections = titles.map((title) => {
    const rows = first.rows.filter((each) => each.title === title);
    return `## [${title}](${rows[0].page}.md)\n\n| What | Limit | Beyond it |\n| - | - | - |\n${rows.map(line).join("\n")}`;
  });
  const [before] = read("docs/limits.md").split(START);
  await expect(`${before}${START}\n\n${sections.join("\n\n")}\n\n<!-- prettier-ignore-end -->\n`).toMatchFileSnapshot(
    join(root, "docs/limits.md"),
  );
});

it("every row has a test", () => {
  const idsOf = (rows) => rows.map(({ id }) => id);
  expect(idsOf(rowsOf(...KINDS, "elsewhere"))).toEqual([...new Set(idsOf(first.rows))]);
  expect(idsOf(rowsOf("elsewhere").filter(({ figure }) => typeof figure === "number"))).toEqual([]);
  expect(idsOf(rowsOf("elsewhere").filter(({ test }) => !read(test.file).includes(test.title)))).toEqual([]);
});

it("no other page has a table of limits", () => {
  const pages = readdirSync(join(root, "docs")).filter((name) => name.endsWith(".md") && name !== "limits.md");
  expect(pages.filter((name) => /^\| What +\| (Limit|Most) +\|/m.test(read(`docs/${name}`)))).toEqual([]);
});

const chosenOf = (kind) => rowsOf(kind).flatMap(({ id }) => (id.match(process.env.BELAY_TEST_LIMITS) ? id : []));

describe.each((FULL ? KINDS : ["quick"]).filter((kind) => chosenOf(kind).length > 0))(
  "%s: takes the limit, and no more, of",
  (kind) => {
    let probed = first;
    beforeAll(async () => void (kind === "quick" || (probed = await probe(kind))), CAP_MS[kind] + 10_000);

    it.each(chosenOf(kind))("%s", (id) => {
      const result = probed.results.find((each) => each.id === id);
      if (!result) throw new Error(`The child process ended first: ${probed.fault}`);
      expect(result.at).toBe("taken");
      expect(result.beyond).toMatch(/^not taken/);
      expect(result.ms).toBeLessThan(PROBE_MS);
      expect(result.peakBytes).toBeLessThan(PEAK_BYTES);
    });
  },
);
