import { execFileSync } from "node:child_process";
import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { FULL } from "@/server/machine/testing/full";
import { useEngine } from "./support/scenarios";
import { finish, shell, together } from "./support/scripts";
import { git, until } from "./support/site";

const belay = useEngine();
const FILES = { "a.txt": "first\n", "b.txt": "second\n", "c.txt": "third\n" };
const HOG = `node -e 'const kept = Buffer.alloc(100e6, 1); setTimeout(() => kept.length, 60000)'`;
const acceptance = [{ file: "c.txt" }];

describe("workspace.limits", () => {
  const limits = { memory: "64 MB", disk: "8mb" };

  it("tells the agent which limit it passed, and the run goes on", async () => {
    const script = [together(shell(HOG), shell("fallocate -l 12M ~/big"), shell("rm ~/big")), finish];
    const run = await belay.run(script, { acceptance, workspace: { limits } }, FILES);
    expect(run.requests()[1].toolResults).toEqual([
      expect.stringMatching(/limit on memory.*over its memory limit of 64 MiB/s),
      expect.stringMatching(/limit on disk.*over its disk limit of 8 MiB/s),
      "The command exited with code 0. It printed no output.",
    ]);
    expect(run.verdict).toBe("verified");
  });

  it.runIf(FULL)("holds an MCP server to them too", async () => {
    const tools = [{ name: "hog", mcp: { command: HOG } }];
    const run = await belay.run([finish], { acceptance, tools, workspace: { limits } }, FILES);
    expect(JSON.stringify(await run.events("tools.offered"))).toContain("over its memory limit of 64 MiB");
    expect(run.verdict).toBe("verified");
  });

  it.runIf(FULL)("fails a check and a set-up that pass one, and names it", async () => {
    const fields = { acceptance: [{ name: "big", run: HOG }], budget: { attempts: 1 }, workspace: { limits } };
    const checked = await belay.run([finish], fields, FILES);
    expect(checked.verdict).toBe("failed");
    expect(JSON.stringify(await checked.events("check.finished"))).toContain("over its memory limit of 64 MiB");

    const setUp = await belay.run([], { acceptance, workspace: { limits, setup: "fallocate -l 12M ~/big" } }, FILES);
    expect(await setUp.events("run.finished")).toMatchObject([
      { stop: { reason: "setup_failed", detail: expect.stringContaining("over its disk limit of 8 MiB") } },
    ]);
  });
});

describe("budget.deleted_files", () => {
  const run = (script, allowed) => belay.run(script, { acceptance, budget: { deleted_files: allowed } }, FILES);
  const STOPPED = { verdict: "stopped", stopReason: "deleted_files" };

  it("adds up a shell's deletions, and stops before the next call", async () => {
    const result = await run(
      [together(shell("rm a.txt"), shell("find . -name b.txt -delete"), shell("true"), finish)],
      1,
    );
    expect(result).toMatchObject(STOPPED);
    expect(await result.results()).toHaveLength(2);
  });

  it("counts neither a rename nor a file of the agent's own, even with a budget of 0", async () => {
    const script = [together(shell("mkdir d; mv a.txt d/moved.txt; echo x > own"), shell("rm own"), finish)];
    expect((await run(script, 0)).verdict).toBe("verified");
  });

  it("counts what a background job deleted after the last command", async () => {
    const job = shell("touch job-waits; until [ -e go ]; do sleep 0.05; done; rm a.txt", { background: true });
    // While the model is asked for its next turn, so that no call sees the deletion before finish does.
    const letItDelete = () => {
      const script = `until cd "$(dirname workspaces/*/*/workspace/job-waits)" 2>/dev/null; do sleep 0.05; done
        touch go; while [ -e a.txt ]; do sleep 0.05; done`;
      execFileSync("sh", ["-c", script], { cwd: belay.settings.home, timeout: 60_000 });
      return [finish];
    };
    const result = await run([job, letItDelete], 0);
    expect(result).toMatchObject(STOPPED);
    expect(await result.events("verification.started")).toEqual([]);
  });

  it("holds attested work to it too", async () => {
    const source = belay.site.repository(FILES);
    git(source, "rm", "a.txt");
    git(source, "mv", "b.txt", "moved.txt");
    git(source, "commit", "--message=Tidy");
    const attest = async (allowed) => {
      const contract = stringify({
        objective: "Tidy.",
        workspace: { source },
        acceptance,
        budget: { deleted_files: allowed },
      });
      const { runId } = await belay.api.attestations.start.mutate({ contract, ref: "HEAD", base: "HEAD~1" });
      return until(async () => {
        const view = await belay.api.runs.get.query({ runId });
        return view.status === "finished" && view;
      });
    };
    expect(await attest(0)).toMatchObject(STOPPED);
    expect((await attest(1)).verdict).toBe("verified");
  });
});
