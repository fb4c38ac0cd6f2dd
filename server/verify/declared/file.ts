import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { FileCheck } from "@/server/contract/kinds/file";
import { counted } from "@/server/receipt/figures";
import type { Artifact } from "@/server/run/evidence";
import { findFiles } from "@/server/workspace/loose-files";
import type { DeclaredContext, Finding } from "./context";
import { fromFaults } from "./findings";
import { failOnBadInput, missing, statInside, untouchedRisks } from "./reading";

const MAX_KEPT_FILES = 20;
const MAX_KEPT_BYTES = 10 * 1024 * 1024;

export function checkFile({ path: pattern, minBytes }: FileCheck, context: DeclaredContext): Promise<Finding> {
  return context.withCopy("result", async ({ folder }) => {
    const paths = await findFiles(folder, pattern).catch(failOnBadInput);
    if (paths.length === 0) throw missing(pattern);
    const faults: string[] = [];
    const found: string[] = [];
    const artifacts: Artifact[] = [];
    let room = MAX_KEPT_BYTES;
    for (const path of paths) {
      const stats = await statInside(folder, path);
      if (!stats?.isFile()) faults.push(`${path} is not a regular file. A symlink does not count.`);
      else if (stats.size === 0) faults.push(`${path} is empty.`);
      else if (stats.size < minBytes) faults.push(`${path} has ${counted(stats.size, "byte")}, and needs ${minBytes}.`);
      else {
        const fits = stats.size <= room && artifacts.length < MAX_KEPT_FILES;
        const bytes = fits && (await readFile(join(folder, path)).catch(() => undefined));
        found.push(`${path} has ${counted(stats.size, "byte")}${bytes ? "" : ", and is not kept as an artifact"}.`);
        if (!bytes) continue;
        room -= bytes.length;
        artifacts.push(await context.saveArtifact(path, bytes));
      }
    }
    return { ...fromFaults(faults, found), artifacts, risks: await untouchedRisks(context, paths) };
  });
}
