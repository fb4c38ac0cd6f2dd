import { describe, expect, it } from "vitest";
import type { CheckResult } from "@/server/run/evidence";
import { startRun } from "@/server/workspace/testing/fixtures";
import { Exhibits } from "./exhibits";
import { Hearing, MAX_READ_CHARACTERS, type Finding } from "./hearing";
import { OPENING_DIFF_BYTES } from "./prompt";
import { PAGE_CHARACTERS } from "./tools";

const BASE = {
  "src/price.js": "function price(cents) {\n  return cents / 100;\n}\n",
  "src/old name.js": "module.exports = require('./price');\n",
  "README.md": "Prices are shown in euros.\n",
  VERSION: "1.2\n",
};
const WORK = `sed -i 's|cents / 100|Math.round(cents) / 100|' src/price.js; mv 'src/old name.js' 'src/né[w].js'
  printf 'a\\0b' > logo.bin; ln -s ../outside link; echo '* -diff' > .gitattributes`;

const printing = (output: string) => ({
  exitCode: 0,
  signal: null,
  timedOut: false,
  durationMs: 1,
  output,
  outputBytes: 1,
});
const CHECKS: CheckResult[] = [
  { name: "tests", stage: "unit", run: "npm test", status: "passed", outcome: printing("ok 1 rounds to the cent") },
  {
    name: "unseen",
    stage: "unit",
    run: "node secret-command",
    status: "flaky",
    hidden: true,
    reason: "secret reason",
    cases: [{ name: "secret case", status: "passed" }],
    outcome: printing("secret expected value"),
  },
];

async function hear(work = WORK) {
  const { store, step, workspace } = await startRun(BASE);
  await step(work);
  const verification = {
    attempt: 1,
    tree: workspace.tree,
    violations: [],
    judgeEdits: [],
    unapproved: [],
    rulings: [],
  };
  const exhibits = await Exhibits.of(store, { ...verification, checks: CHECKS });
  const findings: Finding[] = [];
  const sentences = [...Array(20).keys()].map((n) => ({
    number: n + 1,
    section: "acceptance" as const,
    sentence: `S${n + 1}`,
  }));
  const hearing = new Hearing(exhibits, sentences, (finding) => findings.push(finding));
  const call = async (name: string, args: unknown) => (await hearing.answer({ id: "c", name, args })).output;
  const rule = (decision: string, ...cited: string[][]) => {
    const citations = cited.map(([source, name, quote]) => ({ source, name, quote }));
    return call("rule", { sentence: hearing.open[0], decision, reason: "Because.", citations });
  };
  return { hearing, findings, call, rule };
}

describe("a judge's citation", { timeout: 60_000 }, () => {
  it("is confirmed in a file, a diff or a check's output, whatever its white space", async () => {
    const { rule } = await hear();
    for (const citation of [
      ["file", "./README.md", "shown  in\neuros"],
      ["file", "VERSION", "1.2"],
      ["diff", "src/price.js", "-  return cents / 100;\n+  return Math.round(cents)"],
      ["diff", "src/price.js", "price(cents) { return Math.round(cents) / 100; }"],
      ["diff", "src/né[w].js", "rename from src/old name.js"],
      ["check", "tests", "rounds to the cent"],
    ]) {
      expect(await rule("holds", citation), citation.join()).toContain("Recorded");
    }
  });

  it("is refused with the cause when it is invented, misplaced or trivial", async () => {
    const { rule, findings } = await hear();
    const real = ["file", "README.md", "shown in euros"];
    for (const [cause = "", ...citation] of [
      ["not in the file", "file", "README.md", "shown in dollars"],
      ["not in the file", "file", "src/price.js", "shown in euros"],
      ["not in the file", "file", "src/price.js", "return cents / 100"],
      ["no file", "file", "src/old name.js", "module.exports"],
      ["no file", "file", "../README.md", "shown in euros"],
      ["too short", "file", "src/price.js", "return"],
      ["too short", "file", "src/price.js", " \n"],
      ["too short", "diff", "src/né[w].js", ""],
      ["did not change", "diff", "README.md", "shown in euros"],
      ["not in the diff", "diff", "src/price.js", "diff --git a/src/price.js"],
      ["No check", "check", "lint", "rounds to the cent"],
      ["hidden", "check", "unseen", "secret expected value"],
    ]) {
      expect(await rule("holds", real, citation), citation.join()).toMatch(new RegExp(`Citation 2: .*${cause}`));
    }
    expect(await rule("rejected")).toContain("cites nothing");
    expect(findings).toEqual([]);
  });
});

describe("a hearing", { timeout: 60_000 }, () => {
  it("gives each sentence one finding, and leaves the rest undecided", async () => {
    const { hearing, call, rule, findings } = await hear();
    await rule("undecided");
    expect(await call("rule", { sentence: 1, decision: "undecided", reason: "Again." })).toContain("not open");
    await rule("holds");
    hearing.close("Time is up.");
    expect(findings.map(({ decision }) => decision)).toEqual(Array(20).fill("undecided"));
    expect(findings[1]?.reason).toMatch(/^Time is up.*"holds", was refused/);
  });

  it("marks the work as untrusted, and shows only whether a hidden check passed", async () => {
    const { hearing, call } = await hear();
    const opening = await hearing.opening("Round prices.");
    expect(opening).toMatch(
      /# Diff\n<untrusted-(\w{16})>\n[^]*\+ {2}return Math.round[^]*<\/untrusted-\1>\n\n# Checks/,
    );
    expect(opening).toContain("## unseen\nA hidden check. It did not pass.");
    expect(opening + (await call("read_check", { name: "unseen" }))).not.toMatch(/secret|flaky/);
  });

  it("reads, lists and searches the result, and does nothing else", async () => {
    const { call } = await hear();
    const shown = async (name: string, args: unknown) =>
      (await call(name, args)).replace(/<\/?untrusted-\w+>/g, "").trim();
    expect(await shown("read_file", { path: "src/price.js", line: 2, page: null })).toBe(
      "return Math.round(cents) / 100;\n}",
    );
    expect(await shown("read_file", { path: "link" })).toBe("../outside");
    expect(await shown("read_file", { path: "logo.bin" })).toContain("binary");
    expect(await shown("list_directory", { path: "src/" })).toBe("né[w].js\nprice.js");
    expect(await shown("list_directory", {})).toMatch(/README.md\n[^]*\nsrc\/$/);
    expect(await shown("search_files", { text: "ROUND(", path: "src" })).toBe(
      "src/price.js:2:  return Math.round(cents) / 100;",
    );
    expect(await shown("search_files", { text: "--help" })).toContain("nothing to show");
    expect(await shown("search_files", { text: "a", path: "../.." })).toContain("cannot hold");
    expect(await shown("search_files", { text: "a\0" })).toContain("Invalid arguments");
    for (const tool of ["write_file", "run_command", "constructor"]) expect(await shown(tool, {})).toContain("no tool");
  });

  it("bounds what a huge result shows, and says so", async () => {
    const { hearing, call } = await hear("seq 1000000 > big.txt");
    const opening = await hearing.opening("");
    expect(opening.length).toBeLessThan(OPENING_DIFF_BYTES + 5_000);
    expect(opening).toContain("Cut off after");
    const pages = MAX_READ_CHARACTERS / PAGE_CHARACTERS;
    for (let page = 1; page <= pages; page++)
      expect(await call("read_file", { path: "big.txt", page })).toMatch(`Page ${page} of`);
    expect(await call("read_file", { path: "README.md" })).toContain("all that one hearing allows");
  });
});
