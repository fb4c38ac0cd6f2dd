import { execFileSync } from "node:child_process";
import { mkdtemp, readFile } from "node:fs/promises";
import { devNull } from "node:os";
import { join } from "node:path";
import { BelayError } from "@/server/base/errors";
import { ensureHomeFolder } from "@/server/machine/home";
import { packageRoot } from "@/server/machine/package-root";
import { readSettings, type Settings } from "@/server/machine/settings";
import { layFiles, readFiles } from "@/server/workspace/loose-files";
import { localServer, type Connection } from "../connect";
import { EXIT } from "../exit";
import { canAsk, follow } from "../follow";
import { print } from "../output";
import { shutdownSignal } from "../shutdown";
import { serveUntilStopped, type UpOptions } from "./up";

export async function demo(options: UpOptions): Promise<number> {
  const running = await localServer(readSettings());
  if (running) {
    await showDemo(running, shutdownSignal());
    return EXIT.ok;
  }
  return serveUntilStopped(options, async (connection, stop) => {
    await showDemo(connection, stop);
    if (!stop.aborted) print("Ctrl-C stops Belay.");
  });
}

async function showDemo({ api, settings, publicUrl }: Connection, stop: AbortSignal): Promise<void> {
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
  if (view.receipt) print(`\nThe verdict is ${view.verdict}. Read the receipt at ${publicUrl}/runs/${runId}/receipt`);
}

/** A repository of its own for each demo, so that accepting has somewhere to put a branch. */
async function copyOfDemo(settings: Settings): Promise<string> {
  const directory = await mkdtemp(join(ensureHomeFolder(settings, "demo"), "invoices-"));
  // A plain copy of a read-only install would be read-only too.
  await layFiles(directory, await readFiles(join(packageRoot(), "examples", "demo"), "**", Infinity));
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
