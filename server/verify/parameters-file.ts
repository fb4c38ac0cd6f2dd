import { chmod, mkdir, mkdtemp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { stageFile } from "@/server/base/shelf";
import { folderOf, upFrom } from "@/server/base/text-tree";
import { PARAMETERS_FILE, parametersJson } from "@/server/run/origin";
import type { SandboxOptions } from "@/server/sandbox/sandbox";
import type { Lab } from "./lab";

/** The only way by which a run's parameters, and earlier stages' artifacts, reach a check: read-only files outside the workspace. */
export async function parametersShelf({ recorder, journal, folder }: Lab): Promise<Pick<SandboxOptions, "shelf">> {
  const { parameters, stage } = recorder.run;
  if (!parameters && !stage?.artifacts.length) return {};
  const shelf = await mkdtemp(join(folder, "shelf-"));
  const lay = async (file: string, content: string | Uint8Array): Promise<void> => {
    await mkdir(join(shelf, folderOf(file)), { recursive: true });
    await writeFile(join(shelf, file), content);
    // Whatever the operator's umask, the sandbox's user must be able to read it.
    await Promise.all(upFrom(folderOf(file)).map((each) => chmod(join(shelf, each), 0o755)));
    await chmod(join(shelf, file), 0o644);
  };
  if (parameters) await lay(PARAMETERS_FILE, parametersJson(parameters));
  for (const { path, blob } of stage?.artifacts ?? []) await lay(stageFile(path), await journal.blobs.get(blob));
  return { shelf };
}
