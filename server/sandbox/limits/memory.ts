import { readFile } from "node:fs/promises";
import { readProc, sumOfFields, type Process } from "./processes";

// Pages of files on disk are left out, because the kernel can drop them.

/** Cheap, and too high: a page counts once for each process that shares it. */
export function roughMemoryOf({ folder }: Process): number {
  return 1024 * sumOfFields(readProc(`${folder}/status`), ["RssAnon", "RssShmem", "VmSwap"]);
}

/** A shared page is split between its users. The kernel walks the process's page tables for this. */
export async function memoryOf(process: Process): Promise<number> {
  const rollup = await readFile(`${process.folder}/smaps_rollup`, "latin1").catch(() => "");
  if (!rollup.includes("Pss_Anon")) return roughMemoryOf(process);
  return 1024 * sumOfFields(rollup, ["Pss_Anon", "Pss_Shmem", "SwapPss"]);
}
