import { execFileSync } from "node:child_process";
import { cp, mkdtemp, readFile } from "node:fs/promises";
import { devNull } from "node:os";
import { join } from "node:path";
import { BelayError } from "@/server/base/errors";
import { ensureHomeFolder } from "@/server/machine/home";
import { packageRoot } from "@/server/machine/package-root";
import type { Settings } from "@/server/machine/settings";
import { canAsk, follow } from "../follow";
import { print } from "../output";
import { serveUntilStopped, type UpOptions } from "./up";

export function demo(options: UpOptions): Promise<number> {
  return serveUntilStopped(options, async ({ api, settings, publicUrl }, stop) => {
    const directory = await copyOfDemo(settings);
    const contract = await readFile(join(directory, "contract.yaml"), "utf8");
    const { runId } = await api.runs.start.mutate({ contract, directory });
    print("\nThe demo's model is scripted. Its edits, the sandbox, the approval and the checks are real.");
    print(`Watch it at ${publicUrl}/runs/${runId}. Approve there, or with "belay approve ID".\n`);

    const { view, interruption } = await follow(api, runId, {
      afterSeq: 0,
      quiet: false,
      ask: canAsk(),
      stay: true,
      stop,
    });
    if (interruption) throw new BelayError("setup", interruption);
    if (view.receipt)
      print(
        `\nThe verdict is ${view.verdict}. Read the receipt at ${publicUrl}/runs/${runId}/receipt\nCtrl-C stops Belay.`,
      );
  });
}

/** A repository of its own for each demo, so that accepting has somewhere to put a branch. */
async function copyOfDemo(settings: Settings): Promise<string> {
  const directory = await mkdtemp(join(ensureHomeFolder(settings, "demo"), "invoices-"));
  await cp(join(packageRoot(), "examples", "demo"), directory, { recursive: true });
  const env = {
    PATH: settings.env.PATH,
    GIT_CONFIG_GLOBAL: devNull,
    GIT_CONFIG_NOSYSTEM: "1",
  } as unknown as NodeJS.ProcessEnv;
  const git = (...args: string[]): unknown =>
    execFileSync("git", args, { cwd: join(directory, "repository"), env, stdio: "pipe" });
  git("init", "--initial-branch=main");
  git("add", ".");
  git("-c", "user.name=Belay demo", "-c", "user.email=demo@belay.invalid", "commit", "--message=Add invoice totals");
  return directory;
}
