import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { FULL } from "@/server/machine/testing/full";
import { stringify } from "yaml";
import { MAX_JUDGE_TURNS } from "@/server/verify/judge/judge";
import { useEngine } from "./support/scenarios";
import { call, finish, fix, shell, TESTS, together, write, wrongFix } from "./support/scripts";
import { writeFiles } from "./support/site";

const server = useEngine();
const { run, site } = server;

const READS_WELL = "The code reads well.";
const KEEPS_API = "Keep the public API as it is.";
// With `judge: true` the judge is the agent's model, so one script holds the replies of both, in order.
const JUDGED = { acceptance: [TESTS, READS_WELL], judge: true, budget: { attempts: 1 } };

const rule = (decision, quote = "exports.add = (a, b)", more = {}) =>
  call("rule", {
    sentence: 1,
    decision,
    reason: "As quoted.",
    citations: [{ source: "file", name: "src/add.js", quote }],
    ...more,
  });
const isJudge = ({ text }) => text.includes("You are a judge");

describe("a judge", () => {
  it("sends a rejection to the next attempt, and is paid for on the receipt", async () => {
    const roundabout = write("src/add.js", "exports.add = (a, b) => a - -b;\n");
    const rejection = rule("rejected", "exports.add = (a, b) => a - -b", { reason: "It subtracts a negation." });
    const script = [
      roundabout,
      finish,
      rejection,
      fix,
      finish,
      call("read_file", { path: "src/add.js" }),
      rule("holds"),
    ];
    const { receipt, requests, events } = await run(script, { ...JUDGED, budget: { attempts: 2 } });
    expect(receipt).toMatchObject({
      verdict: "verified",
      attempts: 2,
      verified: [{ name: "tests" }],
      judged: [{ sentence: READS_WELL, decision: "holds", by: { kind: "judge" }, citations: [{ name: "src/add.js" }] }],
      cost: { inputTokens: 700, outputTokens: 140, usd: expect.closeTo((700 * 3 + 140 * 15) / 1e6, 6) },
    });
    expect(requests().map(isJudge)).toEqual([false, false, true, false, false, true, true]);
    expect(requests()[3].text).toContain("It subtracts a negation.");
    expect(requests()[5].text).not.toContain("negation");
    expect(requests()[6].toolResults[0]).toContain("a + b");
    expect(await events("judge.replied")).toHaveLength(3);
  });

  it("sees the diff and the evidence, and neither the agent's account nor a hidden check", async () => {
    writeFiles(site.folder, { "private/unseen.js": 'console.log("PRIVATE-output");\n' });
    const unseen = {
      name: "unseen",
      run: "node PRIVATE-dir/unseen.js",
      hidden: { "PRIVATE-dir": join(site.folder, "private") },
    };
    const note = call("remember", { kind: "decision", text: "PRIVATE-note", reason: "PRIVATE-reason" });
    const looks = together(
      call("list_directory", {}),
      call("search_files", { text: "console.log" }),
      call("read_check", { name: "unseen" }),
    );
    const script = [
      { text: "PRIVATE-talk", ...together(fix, note, shell("echo PRIVATE-command")) },
      call("finish", { summary: "PRIVATE-summary" }),
      looks,
      rule("holds"),
    ];
    const { verdict, requests } = await run(script, { ...JUDGED, acceptance: [TESTS, unseen, READS_WELL] });
    const seen = requests().findLast(isJudge).text;
    expect(verdict).toBe("verified");
    expect(seen).toMatch(/add adds\..*\+exports.add = \(a, b\) => a \+ b.*passed: .*adds.*A hidden check. It passed/s);
    expect(seen).not.toContain("PRIVATE");
  });

  it("never verifies on invented citations or on words alone", async () => {
    const invented = Array(MAX_JUDGE_TURNS - 1).fill(rule("holds", "// Adds two numbers."));
    const { receipt, requests } = await run([fix, finish, { text: "It holds." }, ...invented, rule("holds")], JUDGED);
    expect(receipt).toMatchObject({
      verdict: "unverified",
      judged: [{ decision: "undecided", citations: [] }],
      notVerified: [{ name: READS_WELL, reason: expect.stringMatching(/no valid ruling.*not confirmed/) }],
    });
    expect(requests().filter(isJudge)).toHaveLength(MAX_JUDGE_TURNS);
    expect(requests().at(-1).toolResults[0]).toContain("not in the file");
  });

  it.runIf(FULL)("fails work that breaks a constraint, once its citation is corrected", async () => {
    const second = { sentence: 2 };
    const script = [
      fix,
      finish,
      together(rule("holds"), rule("rejected", "made-up words", second)),
      rule("rejected", undefined, second),
    ];
    const { receipt } = await run(script, { ...JUDGED, constraints: [KEEPS_API] });
    expect(receipt).toMatchObject({
      verdict: "failed",
      judged: [{ decision: "holds" }, { section: "constraints", decision: "rejected" }],
    });
  });

  const busy = { status: 429, headers: { "retry-after": "0" } };
  it.each([
    ["a passing failure", [busy, busy, rule("holds")], "holds", "As quoted"],
    ["a lasting failure", [busy, busy, busy, busy, rule("holds")], "undecided", "model failed"],
    ["a refused key", [{ status: 401 }, rule("holds")], "undecided", "model failed"],
    [
      "a spent budget",
      [{ text: "Hm.", usage: { inputTokens: 1e6, outputTokens: 1 } }, rule("holds")],
      "undecided",
      "usd: 1",
    ],
  ])("meets %s", async (_name, replies, decision, reason) => {
    const { receipt } = await run([finish, ...replies], { acceptance: [READS_WELL], judge: true, budget: { usd: 1 } });
    expect(receipt.judged).toMatchObject([{ decision, reason: expect.stringContaining(reason) }]);
    expect(receipt.verdict).toBe(decision === "holds" ? "verified" : "unverified");
  });

  it.runIf(FULL)("can be another model, whose replay file goes on across attempts", async () => {
    writeFiles(site.folder, { "judge.yaml": stringify({ turns: [rule("rejected"), rule("holds")] }) });
    const judge = { model: `replay/${join(site.folder, "judge.yaml")}` };
    const { receipt } = await run([finish, fix, finish], { acceptance: [READS_WELL], judge });
    expect(receipt).toMatchObject({ verdict: "verified", attempts: 2, judged: [{ by: { scripted: true } }] });
  });
});

describe("a person's ruling", () => {
  const ruleOn = (runId, sentence, decision = "holds") =>
    server.api.rulings.rule.mutate({ runId, sentence, decision, reason: "I read it." });

  it("changes the verdict, on a new receipt that names the one before", async () => {
    const { runId, receipt: first } = await run([fix, finish], {
      acceptance: [TESTS, READS_WELL],
      constraints: [KEEPS_API],
    });
    expect(first.verdict).toBe("unverified");
    expect((await site.belay("rule", runId, "1", "--holds", "--reason", "I read it.")).stdout).toBe(
      "Sentence 1 holds. The verdict is verified.\n",
    );
    expect(await server.api.runs.get.query({ runId })).toMatchObject({
      verdict: "verified",
      receipt: { verdict: "verified", supersedes: first.journalHead },
    });
    expect((await site.belay("rule", runId)).stdout).toMatch(
      /^1\. The code.*\n +holds, by .*: I read it\.\n2\. Keep.*\(constraints\)\n +no ruling\n$/,
    );
    expect(await ruleOn(runId, KEEPS_API, "rejected")).toMatchObject({ number: 2, verdict: "failed" });
  });

  it.runIf(FULL)("takes the place of the judge's, until the review", async () => {
    const { runId, verdict } = await run([fix, finish, rule("rejected")], JUDGED);
    expect(verdict).toBe("failed");
    await ruleOn(runId, READS_WELL);
    const { receipt, stopReason } = await server.api.runs.get.query({ runId });
    expect([receipt.verdict, stopReason, receipt.judged.map(({ reason }) => reason)]).toEqual([
      "verified",
      null,
      ["I read it."],
    ]);
    await server.api.runs.reject.mutate({ runId, reason: "Not needed." });
    await expect(ruleOn(runId, 1, "rejected")).rejects.toThrow("already rejected");
  });

  it("cannot overturn a failed check, and no judge is asked to", async () => {
    const { runId, requests } = await run([wrongFix, finish, rule("holds")], JUDGED);
    expect(requests().filter(isJudge)).toEqual([]);
    const { stdout } = await site.belay("rule", runId, "1", "--holds", "--reason", "Looks fine.");
    expect(stdout).toContain("The verdict is failed: a ruling cannot overturn");
    expect(await server.api.runs.get.query({ runId })).toMatchObject({
      verdict: "failed",
      receipt: { verdict: "failed" },
    });
  });

  it("is refused for an unknown sentence, unverified files and an unfinished run", async () => {
    const twice = { acceptance: [READS_WELL], constraints: [READS_WELL] };
    const { runId } = await run([fix], { ...twice, budget: { turns: 1 } });
    for (const unknown of [0, 3, "tests"]) await expect(ruleOn(runId, unknown)).rejects.toThrow("has no sentence");
    await expect(ruleOn(runId, READS_WELL)).rejects.toThrow("Give its number: 1 or 2");
    await expect(ruleOn(runId, 1)).rejects.toThrow("nothing to rule on");
    const waiting = await run([shell("git push")], { ...twice, approval_required: [{ command: "git push" }] });
    await expect(ruleOn(waiting.runId, 1)).rejects.toThrow("is waiting");
    const both = await site.belay("rule", runId, "1", "--holds", "--rejected", "--reason", "Both.");
    expect(both).toMatchObject({ code: 2, stderr: expect.stringContaining("one of --holds and --rejected") });
  });
});
