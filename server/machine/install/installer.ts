import { basename } from "node:path";
import type { ProgramName } from "../program-search";
import type { Settings } from "../settings";
import { runTethered } from "../tether.mjs";

export interface Wanted {
  name: ProgramName;
  /** Set when only this major version of Postgres will do. */
  major: number | undefined;
  /** Where the program goes when it is not installed system-wide. Its executables belong in `bin`. */
  folder: string;
  settings: Settings;
}

/** One way to get a program. */
export interface Installer {
  label: string;
  install(): Promise<void>;
}

/** Runs a package manager and gives its output. A failure throws the last line that it printed. */
export async function runTool(program: string, args: string[], settings: Settings, cwd = "/"): Promise<string> {
  const env = { ...settings.env, DEBIAN_FRONTEND: "noninteractive", LC_ALL: "C" };
  const { ok, output } = await runTethered(program, args, { env, cwd, signal: "TERM" });
  if (ok) return output;
  throw new Error(output.trim().split("\n").at(-1)?.trim() || `${basename(program)} failed`);
}
