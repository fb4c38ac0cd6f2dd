import { afterAll, beforeAll, expect, it } from "vitest";
import { openDatabase } from "@/server/database/connect";
import { temporaryHome } from "@/server/database/testing/servers";
import { fileEntries } from "./file-entries";
import { findReceipts } from "./search";

const HOUR = 3_600_000;
const START = Date.parse("2026-01-01T00:00:00Z");
const VERDICTS = ["verified", "unverified", "failed"];
const home = temporaryHome();
let database;

const entry = (fields) => ({
  organisationId: "org",
  projectId: "prj",
  verdict: "verified",
  review: null,
  agents: [],
  paths: [],
  text: "",
  finishedAt: new Date(START).toISOString(),
  changed: 0,
  notVerified: 0,
  ...fields,
});
const file = (entries) => fileEntries(database.pool, new Map(entries));

async function all(organisationId, search, most = 1000) {
  const numbers = [];
  for (let page; !page || page.length === most; numbers.push(...page.map(({ number }) => number))) {
    page = await findReceipts(database, organisationId, search, { below: numbers.at(-1), most });
  }
  return numbers;
}

beforeAll(async () => void (database = await openDatabase(home.settings)));
afterAll(() => database.close().then(home.remove));

it("agrees with a plain filter, across blocks, pages and the edges of periods", async () => {
  const numbers = [1, 1023, 1024, 2047, 2048, ...Array.from({ length: 300 }, (_, index) => 3 + index * 31)];
  const timeOf = (number) => START + ((number * 7919) % 9000) * HOUR * 0.37;
  const rows = [...new Set(numbers)]
    .toSorted((a, b) => b - a)
    .map((number) => ({ number, at: Math.floor(timeOf(number)) }));
  await file(
    rows.map(({ number, at }) => [
      number,
      entry({
        verdict: VERDICTS[number % 3],
        text: number % 2 ? "odd" : "even",
        paths: [`src/m${number % 5}/a.ts`],
        finishedAt: new Date(at).toISOString(),
      }),
    ]),
  );
  const cases = [
    [{}, () => true],
    [{ text: "odd even" }, () => false],
    [{ text: "odd", verdict: "failed" }, ({ number }) => number % 6 === 5],
    [{ path: "src/m4", text: "even" }, ({ number }) => number % 10 === 4],
    ...[0, 7, 50, 123, 200].flatMap((index) => {
      const [fromMs, toMs] = [rows[index].at, rows[index + 9].at].toSorted((a, b) => a - b);
      return [
        [{ fromMs, toMs }, ({ at }) => at >= fromMs && at <= toMs],
        [{ fromMs: fromMs + 1, text: "odd" }, ({ at, number }) => at > fromMs && number % 2 === 1],
        [{ toMs: toMs - 1 }, ({ at }) => at < toMs],
      ];
    }),
  ];
  for (const [search, holds] of cases) {
    expect(await all("org", search, 40), JSON.stringify(search)).toEqual(
      rows.filter(holds).map(({ number }) => number),
    );
  }
  expect(await all("another", {})).toEqual([]);
});

it("finds words in any form, and files by path, folder, name and extension", async () => {
  const text = "Totals are not rounding on GitHub-hosted maxRetryCount café 請求書 \0 \ud83d";
  const paths = ["src/billing/invoice.test.ts", `${"deep/".repeat(900)}x`, "nul\0\ud83d"];
  await file([[20_000, entry({ organisationId: "words", text, paths, agents: ["Claude-Code"] })]]);
  const finds = async (search) => (await all("words", search)).length === 1;
  const hits = ["total rounded", "NOT", "github", "retry count", "MAX_RETRY_COUNT", "maxRetryCount", "cafe", "請求"];
  for (const each of hits) expect(await finds({ text: each }), each).toBe(true);
  for (const each of ["total missing", "%", "' OR 1=1"]) expect(await finds({ text: each }), each).toBe(false);
  for (const path of ["src", "./src/billing/", "src/**", "invoice.test.ts", "*.ts", "**/*.test.ts", ".", paths[1]]) {
    expect(await finds({ path }), path).toBe(true);
  }
  for (const path of ["sr", "billing", "*.js", "SRC"]) expect(await finds({ path }), path).toBe(false);
  expect(await finds({ agent: "claude-code" })).toBe(true);
});

it("forgets what a receipt no longer says, and leaves its neighbours alone", async () => {
  const moving = (fields) => entry({ organisationId: "moves", text: "same", ...fields });
  await file([30_000, 30_001].map((number) => [number, moving({})]));
  await file([[30_000, moving({ review: "accepted" })]]);
  expect(await all("moves", { review: "none", text: "same" })).toEqual([30_001]);
  expect(await all("moves", { review: "accepted", text: "same" })).toEqual([30_000]);
  await file([30_000, 30_001].map((number) => [number, null]));
  expect(await database.prisma.receiptTerm.count({ where: { organisationId: "moves" } })).toBe(0);
});
