import { BelayError } from "@/server/base/errors";
import { formatProblem } from "@/server/contract/parse";
import { readWorkflow, type Shelves } from "@/server/engine/workflow/read";
import { shelvesOf, type WorkflowPlace } from "@/server/engine/workflow/shelves";
import type { Journal } from "@/server/journal/journal";
import type { Roots } from "@/server/workspace/roots";

export type PinnedStages = Pick<WorkflowPlace, "stageFiles" | "savedContracts">;

/** Copies of the contracts that a workflow names, as they are now. */
export async function pinStages(
  journal: Journal,
  text: string,
  place: WorkflowPlace,
  roots: Roots,
): Promise<PinnedStages> {
  const shelves = shelvesOf(journal, place, roots);
  const files = new Map<string, string>();
  const saved = new Map<string, { text: string; directory: string | null }>();
  const noting: Shelves = {
    ...shelves,
    async file(name, path) {
      const found = await shelves.file(name, path);
      if (found !== undefined) files.set(name, found);
      return found;
    },
    async saved(name) {
      const found = await shelves.saved(name);
      if (found) saved.set(name, { text: found.text, directory: found.directory });
      return found;
    },
  };
  const read = await readWorkflow(text, noting);
  if (read.ok) return { stageFiles: Object.fromEntries(files), savedContracts: Object.fromEntries(saved) };
  throw new BelayError("bad_input", read.problems.map((problem) => formatProblem("workflow", problem)).join("\n"));
}
