import { join } from "node:path";
import { BelayError, messageOf } from "@/server/base/errors";
import type { Wanted } from "./install/installer";
import { installersFor, manualCommand } from "./install/installers";
import { withLock } from "./lock.mjs";
import {
  OLDEST_POSTGRES,
  programCache,
  type ProgramName,
  requiredPostgresMajor,
  searchForProgram,
} from "./program-search";
import { reportProgress } from "./progress.mjs";
import type { Settings } from "./settings";

/** The absolute path of bwrap, redis-server, Chromium, or the folder of Postgres's programs. It installs nothing. */
export function findProgram(name: ProgramName, settings: Settings): string | undefined {
  return searchForProgram(name, settings);
}

/** As `findProgram`, but installs the program when it is missing. */
export async function ensureProgram(name: ProgramName, settings: Settings): Promise<string> {
  const found = findProgram(name, settings);
  if (found) return found;
  if (name === "bubblewrap" && process.platform !== "linux") {
    throw new BelayError("setup", "bubblewrap runs only on Linux. Run Belay in a Linux machine or container.");
  }
  const wanted = describeWanted(name, settings);
  try {
    return await withLock(
      join(programCache(settings), "install.lock"),
      async () => findProgram(name, settings) ?? (await install(wanted)),
      () => reportProgress(`Waiting for another install before ${titleOf(wanted)}...`),
    );
  } catch (error) {
    const command = manualCommand(wanted);
    const fix = command ? `Run: ${command}` : "Install it and put it on PATH.";
    const problem = `${titleOf(wanted)} is missing and could not be installed (${messageOf(error)}).`;
    throw new BelayError("setup", `${problem} ${fix}`, { cause: error });
  }
}

function describeWanted(name: ProgramName, settings: Settings): Wanted {
  const major = name === "postgres" ? requiredPostgresMajor(settings) : undefined;
  return { name, major, settings, folder: join(programCache(settings), major ? `${name}-${major}` : name) };
}

async function install(wanted: Wanted): Promise<string> {
  const failures: string[] = [];
  for (const installer of installersFor(wanted)) {
    reportProgress(`Installing ${titleOf(wanted)} with ${installer.label}...`);
    try {
      await installer.install();
      const found = findProgram(wanted.name, wanted.settings);
      if (found) return found;
      failures.push(`${installer.label}: it gave no usable version`);
    } catch (error) {
      failures.push(`${installer.label}: ${messageOf(error)}`);
    }
  }
  throw new Error(failures.join("; ") || "there is no package manager that this user may run");
}

function titleOf({ name, major }: Wanted): string {
  const postgres = `Postgres ${major ?? `${OLDEST_POSTGRES} or later`}`;
  return { postgres, redis: "Redis", chromium: "Chromium", bubblewrap: "bubblewrap" }[name];
}
