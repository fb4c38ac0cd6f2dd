import { describe, expect, test } from "vitest";
import { verify } from "./testing/bench";

describe("scan", () => {
  const SCANNER = `const fs = require("fs");
const results = fs.readdirSync("src").flatMap((name) => fs.readFileSync("src/" + name, "utf8").split("\\n").flatMap((line, index) =>
  line.includes("eval(") ? [{ ruleId: "no-eval", message: { text: "eval on line " + (index + 1) }, locations: [{ physicalLocation: {
    artifactLocation: { uri: "file://" + process.cwd() + "/src/" + name }, region: { startLine: index + 1 } } }] }] : []));
console.log(JSON.stringify({ runs: [{ tool: { driver: { name: "scan" } }, results }] }));
process.exitCode = results.length > 0 ? 1 : 0;`;
  const base = { "scan.cjs": SCANNER, "src/a.js": "one();\ntwo();\nthree();\neval(a);\n" };
  const sarif = (run) => JSON.stringify({ runs: [{ tool: { driver: { name: "scan" } }, ...run }] });

  test.each([
    [
      "a moved line in a renamed file",
      "mv src/a.js src/b.js; sed -i '1i zero();' src/b.js",
      /^passed\n0 new, 1 already/,
    ],
    ["a second copy of an old finding", "echo 'eval(a);' >> src/a.js", /^failed.*src\/a.js:5 no-eval/s],
    [
      "one finding swapped for another",
      "sed -i 's/(a)/(b)/' src/a.js",
      /^failed.*1 new, 0 already on the base, 1 gone/s,
    ],
  ])("weighs %s", async (_, script, said) => {
    expect((await verify({ scan: "node scan.cjs" }, { base, script })).said).toMatch(said);
  });

  test.each([
    ["true", /wrote no report/],
    ["echo '{\"runs\": [' > r.sarif", /cut short/],
    [`echo '${sarif({})}' > r.sarif`, /no "results"/],
    [`echo '${sarif({ results: [] })}' > r.sarif; exit 2`, /code 2 and reported nothing/],
    [`echo '${sarif({ results: [], invocations: [{ executionSuccessful: false }] })}' > r.sarif`, /scan failed/],
  ])("%s is no evidence, whatever report was planted", async (run, reason) => {
    const finding = await verify(
      { scan: { run, report: "r.sarif" } },
      { files: { "r.sarif": sarif({ results: [] }) } },
    );
    expect(finding).toMatchObject({ status: "no_evidence", reason: expect.stringMatching(reason) });
  });
});

describe("metric", () => {
  test.each([
    [{ max: 100 }, "101 a.js", /^failed\nIt is 101, and may be at most 100/],
    [{ max_increase: "5%" }, "noise\n105kB", /^passed\nIt is 105, against 100/],
    [{ max_increase: "5%" }, "105.1", /^failed.*at most 105/s],
    [{ max_decrease: 0 }, "99", /^failed.*at least 100/s],
    [{ max: 100 }, "1,234", /^no_evidence.*plain number/s],
    [{ max: 100 }, "", /^no_evidence.*printed nothing/s],
  ])("with %j, weighs %j", async (limits, n, said) => {
    expect((await verify({ metric: { run: "cat n", ...limits } }, { base: { n: "100" }, files: { n } })).said).toMatch(
      said,
    );
  });

  test("a base that cannot be measured is no evidence", async () => {
    expect((await verify({ metric: { run: "cat n", max_increase: 0 } }, { files: { n: "1" } })).said).toMatch(
      /^no_evidence\nOn the base/,
    );
  });
});
