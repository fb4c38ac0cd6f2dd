import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { FULL } from "@/server/machine/testing/full";
import { useEngine } from "./support/scenarios";
import { CALCULATOR, HAS_SOURCE, TESTS } from "./support/scripts";
import { processesUnder, until, writeFiles } from "./support/site";

const engine = useEngine();
const { site } = engine;
const TOKEN = { kind: "token", id: "tok_1", name: "ci" };

const contractOf = (acceptance, workspace = {}) =>
  stringify({ objective: "add adds.", workspace: { source: site.repository(CALCULATOR), ...workspace }, acceptance });
const tryIt = (contract, more = {}, options?) => engine.api.contracts.try.mutate({ contract, ...more }, options);
const statuses = ({ checks }) => Object.fromEntries(checks.map(({ name, status }) => [name, status]));
const scratch = () => readdirSync(join(site.home, "scratch"));

describe("trying the checks on the base", () => {
  test("runs set-up and every stage, names the failing tests, and stores nothing", async () => {
    writeFiles(site.folder, { "private/answer": "42" });
    await engine.api.secrets.set.mutate({ name: "WORD", value: "sesame-1234567" });
    const tried = await tryIt(
      contractOf(
        [
          { name: "syntax", run: "echo sesame-123$((4567)); exit 3", stage: "syntax" },
          { name: "tool", run: "no-such-linter .", stage: "types" },
          TESTS,
          { name: "prepared", run: "test -f made && grep 42 h/answer", hidden: { h: join(site.folder, "private") } },
          { name: "swallowed", run: "test -f absent || true" },
          { name: "source", ...HAS_SOURCE },
          { name: "report", file: "report.md" },
          "It reads well.",
        ],
        { setup: "touch made; echo ready" },
      ),
    );

    expect(tried).toMatchObject({ sandboxed: true, setup: { succeeded: true, outcome: { output: "ready\n" } } });
    expect(statuses(tried)).toEqual({
      syntax: "failed",
      tool: "cannot_run",
      tests: "failed",
      prepared: "passed",
      swallowed: "no_evidence",
      source: "passed",
      report: "failed",
    });
    expect(tried.checks.find(({ name }) => name === "tests").failingTests).toEqual(["adds"]);
    expect(tried.checks.find(({ name }) => name === "syntax").output).toMatch(/^\[.*\]\n$/);
    expect(JSON.stringify(tried)).not.toContain("sesame-1234567");
    const { prisma } = engine.journal.database;
    for (const table of [prisma.run, prisma.blob, prisma.contractVersion]) expect(await table.count()).toBe(0);
    expect(scratch()).toEqual([]);
  });

  test("belay check --try offers known failures, and stops offering those that are listed", async () => {
    const two = `require("node:test")("old", () => { throw new Error("no") }); require("node:test")("fine", () => {});`;
    const source = site.repository({ ...CALCULATOR, "test/old.test.js": two });
    const acceptance = [
      { ...TESTS, known_failures: ["adds"] },
      { ...TESTS, name: "excused", known_failures: ["adds", "old"] },
    ];
    const file = site.contract({ objective: "Tidy up.", workspace: { source }, acceptance });
    const { code, stdout } = await site.belay("check", file, "--try");
    expect(stdout).toMatch(/fails +tests.*known_failures: \["old"\].*passes +excused.*proves nothing/s);
    expect(code).toBe(0);
  });

  test("runs no check after a failed set-up", async () => {
    const tried = await tryIt(contractOf([TESTS], { setup: "echo 'no compiler' >&2; exit 9" }));
    expect(tried.setup).toMatchObject({ succeeded: false, reason: expect.stringContaining("code 9 (no compiler)") });
    expect(statuses(tried)).toEqual({ tests: "not_run" });
  });

  test("takes two at once, and a cancel leaves no process and no file", async () => {
    const contract = contractOf([{ name: "slow", run: "sleep 86399" }]);
    const cancel = new AbortController();
    const tries = [1, 2].map(() => tryIt(contract, {}, { signal: cancel.signal }).catch(({ message }) => message));
    await until(() => processesUnder("sleep 86399").length >= 2, "both checks to start");
    await expect(tryIt(contract)).rejects.toThrow("2 tries of a contract are under way");
    cancel.abort();
    expect(await Promise.all(tries)).toEqual(["The try was cancelled.", "The try was cancelled."]);
    expect([processesUnder("sleep 86399"), scratch()]).toEqual([[], []]);
  });

  test("says so when its time runs out", async () => {
    const tried = await tryIt(contractOf([{ name: "slow", run: "sleep 86398" }]), { timeoutMs: 300 });
    expect(tried).toMatchObject({ timedOut: true, checks: [{ status: "not_run", reason: "The time ran out." }] });
  });

  test("holds a token to the permitted folders", async () => {
    const contract = stringify({ objective: "Look.", workspace: { source: site.home } });
    await expect(engine.as(TOKEN).contracts.try.mutate({ contract })).rejects.toThrow("not under a permitted folder");
  });

  test.runIf(FULL)("belay check --try --json exits 1 when a check cannot run", async () => {
    const { code, json } = await site.belay("check", site.contract(contractOf([{ run: "nope" }])), "--try", "--json");
    expect([code, json.valid, json.tried.checks[0].status]).toEqual([1, true, "cannot_run"]);
  });
});
