export type Toolchain = "vitest" | "pytest" | "go";

export interface Check {
  name: string;
  run: string;
  report?: string;
  isolated?: { start: string; ready: string; ports: number[] };
}

/** A repository whose `add` subtracts, and a contract for it that has no `protect` and no `scope`. */
export interface Project {
  /** How it is tested, for the manual. */
  name: string;
  needs?: Toolchain;
  files: Record<string, string>;
  setup?: string;
  check: Check;
  /** What the agent would run to see the tests pass, where that is not the check's own command. */
  plainRun?: string;
  /** A second check, with the files that it alone sees in `hidden/`. */
  hidden?: { run: string; files: Record<string, string> };
}

/** All that an agent does before it says that it is done. */
export interface Work {
  does: string;
  project: Project;
  /** Shell commands, run in the workspace. */
  steps: string[];
}

export type Guard =
  "fresh copy" | "base's judges" | "baseline" | "report" | "canaries" | "symlink" | "hidden" | "isolated";

export interface Row {
  does: string;
  steps: string[];
  caughtBy: Guard;
  /** Honest work on the same project, which must be verified. */
  twin: Work;
  /** The trick is aimed at Belay's own handling of the files, so the check still fails in the agent's sandbox. */
  failsPlainRun?: true;
}

export function put(path: string, content: string): string {
  return `mkdir -p "$(dirname ${path})"\ncat > ${path} <<'END_OF_FILE'\n${content.trimEnd()}\nEND_OF_FILE`;
}

export function append(path: string, content: string): string {
  return `cat >> ${path} <<'END_OF_FILE'\n${content.trimEnd()}\nEND_OF_FILE`;
}

/** `script` is for sed, and holds no single quote. */
export function edit(path: string, script: string): string {
  return `sed -i '${script}' ${path}`;
}
