import { spawn } from "node:child_process";
import { once } from "node:events";
import { onTestFinished } from "vitest";
import type { Environment } from "../settings";
import { until } from "./processes";

/** Runs Node in a process group of its own, as a shell would. It is killed when the current test ends. */
export function startNode(args: string[], env: Environment = process.env) {
  const child = spawn(process.execPath, args, { env: env as NodeJS.ProcessEnv, detached: true, cwd: "/" });
  const printed = { stdout: "", stderr: "" };
  child.stdout.on("data", (chunk) => (printed.stdout += chunk));
  child.stderr.on("data", (chunk) => (printed.stderr += chunk));
  let over = false;
  const ended = once(child, "close").then(([code]) => {
    over = true;
    return { code, ...printed };
  });
  onTestFinished(() => void child.kill("SIGKILL"));

  async function firstLine(): Promise<string> {
    await until(() => over || printed.stdout.includes("\n"));
    if (!printed.stdout.includes("\n")) throw new Error(`It ended without a line: ${printed.stderr}`);
    return printed.stdout.split("\n")[0]!;
  }
  return { child, ended, firstLine };
}

export function startScript(source: string, env?: Environment) {
  return startNode(["--input-type=module", "--eval", source], env);
}
