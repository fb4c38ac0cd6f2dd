import { spawn } from "node:child_process";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { BelayError, codeOf } from "@/server/base/errors";
import { MAX_GIT_MS } from "../limits";

const KEPT_ERROR_CHARACTERS = 4000;

/** Which repository git works on, and under what settings. */
export interface GitContext {
  env: Record<string, string | undefined>;
  cwd?: string;
  /** `name=value` pairs that override every config file. */
  config?: string[];
  /** Runs git with no terminal, so that ssh cannot prompt, and ends its helpers along with it. */
  detached?: boolean;
}

export type GitInput = string | Uint8Array | AsyncIterable<Uint8Array>;

export class GitError extends Error {
  /** Git's own account, on one line. */
  readonly reason: string;

  constructor(command: string | undefined, stderr: string) {
    const lines = stderr.split(/[\r\n]+/).filter((line) => line.trim() !== "" && !line.startsWith("hint:"));
    const reason = lines.slice(0, 2).map((line) => line.replace(/^(fatal|error): /, ""));
    super(`git ${command} failed: ${reason.join("; ")}`);
    this.name = "GitError";
    this.reason = reason.join("; ");
  }
}

/** For Belay's own repositories: no config, attributes or variables of the system or the user apply. */
export function isolatedGit(gitDir: string, env: GitContext["env"] = {}): GitContext {
  const isolation = { HOME: "/dev/null", GIT_CONFIG_NOSYSTEM: "1", GIT_ATTR_NOSYSTEM: "1", LC_ALL: "C" };
  return { cwd: gitDir, env: { PATH: process.env.PATH, ...isolation, GIT_DIR: gitDir, ...env } };
}

/** Yields git's stdout, then throws a `GitError` if git failed. */
export async function* streamGit(context: GitContext, args: string[], input: GitInput = ""): AsyncGenerator<Buffer> {
  const overrides = (context.config ?? []).flatMap((setting) => ["-c", setting]);
  const { cwd, detached } = context;
  const child = spawn("git", [...overrides, ...args], { cwd, detached, env: context.env as NodeJS.ProcessEnv });
  let stderr = "";
  let failure: unknown;
  const closed = new Promise<number | null>((resolve) => child.once("close", resolve));
  child.once("error", (error) => {
    const missing = codeOf(error) === "ENOENT";
    failure = missing ? new BelayError("setup", "Cannot start git. Install git 2.30 or later.") : error;
  });
  child.stderr.on("data", (chunk: Buffer) => (stderr = (stderr + chunk.toString()).slice(0, KEPT_ERROR_CHARACTERS)));

  const stop = (): void => {
    if (child.pid === undefined || child.exitCode !== null || child.signalCode !== null) return;
    process.kill(detached ? -child.pid : child.pid, "SIGKILL");
  };
  const timer = setTimeout(() => {
    failure = new GitError(args[0], `no result after ${MAX_GIT_MS / 60_000} minutes`);
    stop();
  }, MAX_GIT_MS);

  async function* chunks(): AsyncGenerator<string | Uint8Array> {
    try {
      if (typeof input === "string" || input instanceof Uint8Array) yield input;
      else for await (const chunk of input) yield chunk;
    } catch (error) {
      if (child.stdin.writable) failure ??= error;
    }
  }
  // A broken pipe means that git has stopped reading, and its exit code says why.
  pipeline(Readable.from(chunks(), { highWaterMark: 1 }), child.stdin).catch(() => undefined);

  try {
    yield* child.stdout;
    const exitCode = await closed;
    if (failure) throw failure;
    if (exitCode !== 0) throw new GitError(args[0], stderr);
  } finally {
    clearTimeout(timer);
    stop();
  }
}

export async function git(context: GitContext, args: string[], input?: GitInput): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of streamGit(context, args, input)) chunks.push(chunk);
  return Buffer.concat(chunks);
}

export async function gitLine(context: GitContext, args: string[], input?: GitInput): Promise<string> {
  return (await git(context, args, input)).toString().replace(/\n$/, "");
}

/** For a question that git answers with "no" by failing. */
export async function askGit(context: GitContext, args: string[]): Promise<string | undefined> {
  try {
    return await gitLine(context, args);
  } catch (error) {
    if (error instanceof GitError) return undefined;
    throw error;
  }
}

/** The records of `-z` output, as raw text. */
export function splitRecords(output: Buffer): string[] {
  return output.toString("latin1").split("\0").slice(0, -1);
}
