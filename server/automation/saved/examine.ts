import { readWorkflow, type ReadWorkflow } from "@/server/engine/workflow/read";
import { shelvesOf, type WorkflowPlace } from "@/server/engine/workflow/shelves";
import type { Journal } from "@/server/journal/journal";
import type { Roots } from "@/server/workspace/roots";

export interface Examined {
  read: ReadWorkflow;
  /** Each file that a stage names, as it was read. */
  stageFiles: Record<string, string>;
}

/** Reads a workflow as a start would. Without `roots` it opens no file. `screen` sees each file before it is parsed. */
export async function examine(
  journal: Journal,
  text: string,
  place: WorkflowPlace,
  { roots, screen }: { roots: Roots | undefined; screen(text: string): void },
): Promise<Examined> {
  const shelves = shelvesOf(journal, place, roots);
  const files = new Map<string, string>();
  screen(text);
  const read = await readWorkflow(text, {
    ...shelves,
    async file(name, path) {
      const found = await shelves.file(name, path);
      if (found === undefined) return undefined;
      screen(found);
      files.set(name, found);
      return found;
    },
  });
  return { read, stageFiles: Object.fromEntries(files) };
}
