import { chmod, mkdtemp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { PARAMETERS_FILE, parametersJson } from "@/server/run/origin";
import type { SandboxOptions } from "@/server/sandbox/sandbox";
import type { Lab } from "./lab";

/** The only way by which a run's parameters reach a check: a read-only file outside the workspace. */
export async function parametersShelf({ recorder, folder }: Lab): Promise<Pick<SandboxOptions, "shelf">> {
  const { parameters } = recorder.run;
  if (!parameters) return {};
  const shelf = await mkdtemp(join(folder, "shelf-"));
  const file = join(shelf, PARAMETERS_FILE);
  await writeFile(file, parametersJson(parameters));
  // Whatever the operator's umask, the sandbox's user must be able to read it.
  await Promise.all([chmod(shelf, 0o755), chmod(file, 0o644)]);
  return { shelf };
}
