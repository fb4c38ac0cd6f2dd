import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { parse, stringify } from "yaml";
import { FULL } from "@/server/machine/testing/full";
import { BELAY, git, newSite, ROOT, writeFiles } from "./support/site";

const recipe = (name) => parse(readFileSync(join(ROOT, "examples/ci", name), "utf8"));
const github = recipe("github.yml");
const gitlab = recipe("gitlab.yml").belay;
const steps = github.jobs.attest.steps.filter(({ run }) => run);

it("gives a pull request no secret, no right to write, and no text in a script", () => {
  expect([github.on, github.permissions]).toEqual(["pull_request", { contents: "read" }]);
  expect(JSON.stringify(github)).not.toContain("secrets.");
  expect(steps.filter(({ run }) => run.includes("${{"))).toEqual([]);
});

describe.runIf(FULL)("the recipes' scripts", () => {
  let site;
  beforeAll(() => (site = newSite()).withReadyDatabase());
  afterAll(() => site.remove());

  const TARGET = "release/$(touch${IFS}hit);x";
  const contract = (run) =>
    stringify({ objective: "It says yes.", workspace: { source: "." }, acceptance: [{ name: "says", run }] });
  const LAX = contract("test -e answer");

  function commit(folder, files) {
    writeFiles(folder, files);
    git(folder, "add", "--all");
    git(folder, "commit", "--message=Work");
    return git(folder, "rev-parse", "HEAD");
  }

  /** The change leaves the target at a time when the contract was still lax. */
  function pullRequest(changes) {
    const origin = site.repository({ "belay.yaml": LAX, answer: "no\n" });
    git(origin, "checkout", "-b", "change");
    const head = commit(origin, changes);
    git(origin, "checkout", "-b", TARGET, "trunk");
    commit(origin, { "belay.yaml": contract("grep -qx yes answer") });
    return { origin, head, job: mkdtempSync(join(site.folder, "job ")) };
  }

  async function sh(script, cwd, env) {
    const child = spawn("bash", ["-ec", `exec 2>&1\n${script}`], { cwd, env: { ...site.env, ...env } });
    const [output, [code]] = await Promise.all([text(child.stdout), once(child, "close")]);
    return { code, output };
  }

  async function onGithub({ origin, job }) {
    git(origin, "checkout", "-b", "merge");
    git(origin, "merge", "--no-ff", "--strategy-option=theirs", "--message=Merge", "change");
    git(job, "clone", "--depth=2", `file://${origin}`, "checkout");
    // Stands in for Belay's tarball, which has a test of its own.
    const manifest = JSON.stringify({ name: "belay", version: "0.0.0", bin: "start" });
    writeFiles(job, { "package/package.json": manifest, "package/start": `#!/bin/sh\nexec '${BELAY}' "$@"\n` });
    const env = {
      GITHUB_SHA: git(origin, "rev-parse", "HEAD"),
      GITHUB_BASE_REF: TARGET,
      GITHUB_STEP_SUMMARY: join(job, "summary.md"),
      RUNNER_TEMP: job,
      BELAY_PACKAGE: join(job, "package"),
      npm_config_offline: "true",
    };
    // The step with sudo would change this machine.
    const script = steps.flatMap(({ run }) => (run.includes("sudo") ? [] : `(${run})`)).join("\n");
    const ended = await sh(script, join(job, "checkout"), env);
    return { ...ended, summary: env.GITHUB_STEP_SUMMARY, junit: join(job, "reports/junit.xml") };
  }

  async function onGitlab({ origin, head, job }, env = {}) {
    mkdirSync(join(job, "bin"));
    symlinkSync(BELAY, join(job, "bin/belay"));
    const ended = await sh(gitlab.script.join("\n"), job, {
      PATH: `${job}/bin:${process.env.PATH}`,
      TMPDIR: job,
      CI_PROJECT_ID: "1",
      CI_MERGE_REQUEST_PROJECT_ID: "1",
      CI_MERGE_REQUEST_TARGET_BRANCH_NAME: TARGET,
      CI_REPOSITORY_URL: `file://${origin}`,
      CI_COMMIT_SHA: head,
      CI_PROJECT_DIR: job,
      ...env,
    });
    return {
      ...ended,
      summary: join(job, "belay-reports/receipt.md"),
      junit: join(job, gitlab.artifacts.reports.junit),
    };
  }

  describe.each([
    ["GitHub", onGithub],
    ["GitLab", onGitlab],
  ])("on %s", (_forge, run) => {
    it("pass a change that meets the target's contract", async () => {
      const { code, output, summary, junit } = await run(pullRequest({ answer: "yes\n" }));
      expect(code, output).toBe(0);
      expect(readFileSync(summary, "utf8")).toContain("Verdict: **verified**");
      expect(existsSync(junit)).toBe(true);
    });

    it("fail one that meets only the contract that it branched from", async () => {
      const { code, output, junit } = await run(pullRequest({ answer: "maybe\n" }));
      expect(code, output).toBe(1);
      expect(readFileSync(junit, "utf8")).toContain("<failure");
    });
  });

  it("do not let a change rewrite its contract", async () => {
    const { code, output, summary } = await onGithub(pullRequest({ "belay.yaml": contract("test -s answer") }));
    expect(code, output).toBe(1);
    expect(readFileSync(summary, "utf8")).toContain("Verdict: **failed**");
  });

  it("refuse a conflict, and a pipeline of a fork, on GitLab", async () => {
    const conflicting = await onGitlab(pullRequest({ "belay.yaml": contract("test -s answer") }));
    expect(conflicting).toMatchObject({ code: 1, output: expect.stringContaining("conflicts with its target") });
    const forked = await onGitlab(pullRequest({ answer: "yes\n" }), { CI_PROJECT_ID: "2" });
    expect(forked).toMatchObject({ code: 1, output: expect.stringContaining("A fork's copy") });
  });
});
