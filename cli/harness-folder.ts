import { chmod, lstat, mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { z } from "zod";
import { BelayError, codeOf, messageOf } from "@/server/base/errors";
import { componentOf } from "@/server/harness/components";
import { MAX_HARNESS_BYTES, MAX_HARNESS_FILES, problemLine, type HarnessProblem } from "@/server/harness/files";
import { whyNoSuchPath } from "@/server/harness/paths";
import type { SkillFile } from "@/server/project/skill";
import { decodeText } from "@/server/project/text";
import { unreadable } from "./contract-file";

/** Names the version that a folder holds, so that an import cannot undo what others have saved since. */
const ORIGIN_FILE = ".belay-harness.json";
/** What systems, editors and git leave in a folder. */
const LITTER =
  /^(\.git(keep|ignore|attributes)?|\.DS_Store|\._.*|Thumbs\.db|desktop\.ini|__MACOSX|__pycache__|\.idea|\.vscode|\..*\.sw[a-p]|.*~)$/i;
const MAX_ENTRIES = 4 * MAX_HARNESS_FILES;

const originSchema = z.object({ projectId: z.string(), version: z.int().min(0), draft: z.int().min(0).optional() });
export type Origin = z.infer<typeof originSchema>;

/** Every file, byte for byte. Links and oversize are refused here, before anything is sent. */
export async function readHarnessFolder(folder: string): Promise<SkillFile[]> {
  const files: SkillFile[] = [];
  const problems: HarnessProblem[] = [];
  let [bytes, entries] = [0, 0];
  const refuse = (...last: HarnessProblem[]): never => {
    throw new BelayError("bad_input", [...problems, ...last].map(problemLine).join("\n"));
  };
  const collect = async (parent: string): Promise<void> => {
    for (const name of (await read(join(folder, parent), (at) => readdir(at))).toSorted()) {
      const path = parent ? `${parent}/${name}` : name;
      if (LITTER.test(name) || path === ORIGIN_FILE) continue;
      if (++entries > MAX_ENTRIES || files.length > MAX_HARNESS_FILES) {
        refuse({ path, reason: `A harness holds at most ${MAX_HARNESS_FILES} files. Remove some.` });
      }
      const stats = await read(join(folder, path), (at) => lstat(at));
      // A folder that does not belong is named once, and not read.
      const inside = stats.isDirectory() ? `${path}/a` : path;
      const stray = componentOf(inside) ? undefined : whyNoSuchPath(inside);
      if (stats.isSymbolicLink()) problems.push({ path, reason: "This is a link. Put a copy in its place." });
      else if (stray) problems.push({ path, reason: stray });
      else if (stats.isDirectory()) await collect(path);
      else if (!stats.isFile()) problems.push({ path, reason: "This is neither a file nor a folder. Remove it." });
      else if ((bytes += stats.size) > MAX_HARNESS_BYTES) {
        refuse({
          path,
          reason: `With this file the harness is over ${MAX_HARNESS_BYTES / 2 ** 20} MiB, which is the most.`,
        });
      } else {
        const base64 = await read(join(folder, path), (at) => readFile(at, "base64"));
        files.push({ path, base64, executable: (stats.mode & 0o100) !== 0 });
      }
    }
  };
  await collect("");
  return problems.length > 0 ? refuse() : files;
}

export async function writeHarnessFolder(folder: string, files: SkillFile[], origin: Origin): Promise<void> {
  // The paths come from a server, and go to this machine's disk.
  const stray = files.find(({ path }) => whyNoSuchPath(path));
  if (stray) throw new BelayError("bad_input", problemLine({ path: stray.path, reason: "No harness has this file." }));
  await write(folder, () => mkdir(folder, { recursive: true }));
  const other = (await read(folder, (at) => readdir(at))).find((name) => !LITTER.test(name) && name !== ORIGIN_FILE);
  if (other !== undefined) {
    throw new BelayError("bad_input", `${folder} already holds ${other}. Export into a new or an empty folder.`);
  }
  for (const { path, base64, executable } of files) {
    const file = join(folder, path);
    await write(file, async () => {
      await mkdir(dirname(file), { recursive: true });
      await writeFile(file, base64, { encoding: "base64", flag: "wx" });
      if (executable) await chmod(file, (await lstat(file)).mode | 0o111);
    });
  }
  await writeOrigin(folder, origin);
}

export function writeOrigin(folder: string, origin: Origin): Promise<void> {
  const file = join(folder, ORIGIN_FILE);
  return write(file, async () => {
    await rm(file, { force: true });
    await writeFile(file, `${JSON.stringify(origin)}\n`, { flag: "wx" });
  });
}

/** Undefined for a folder that no export made. */
export async function originOf(folder: string): Promise<Origin | undefined> {
  const file = join(folder, ORIGIN_FILE);
  try {
    return originSchema.parse(JSON.parse(decodeText(await readFile(file))?.text ?? ""));
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw new BelayError("bad_input", `${file} is damaged. Remove it, and give --based-on.`, { cause: error });
  }
}

function read<Result>(path: string, reading: (path: string) => Promise<Result>): Promise<Result> {
  return reading(path).catch((error: unknown) => {
    if (codeOf(error) === "ENOTDIR") throw new BelayError("bad_input", `${path} is a file. Name the harness's folder.`);
    throw unreadable(path, error);
  });
}

async function write(path: string, writing: () => Promise<unknown>): Promise<void> {
  await writing().catch((error: unknown) => {
    throw new BelayError("bad_input", `${path} cannot be written (${codeOf(error) ?? messageOf(error)}).`);
  });
}
