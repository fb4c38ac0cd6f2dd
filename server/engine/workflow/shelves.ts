import { BelayError } from "@/server/base/errors";
import { quote } from "@/server/contract/findings";
import { findContract } from "@/server/journal/contracts";
import type { Journal } from "@/server/journal/journal";
import type { Roots } from "@/server/workspace/roots";
import { readContractFile, type Shelves } from "./read";

export interface WorkflowPlace {
  projectId: string;
  directory?: string | undefined;
  /** The texts of the files that its stages name, by those names. Any other is read from `directory`. */
  stageFiles?: Record<string, string> | undefined;
  /** In place of the newest versions of the saved contracts that its stages name. */
  savedContracts?: Record<string, { text: string; directory: string | null }> | undefined;
}

/** The project's saved contracts, and the files that came with the request. With `roots`, also this machine's. */
export function shelvesOf(journal: Journal, place: WorkflowPlace, roots: Roots | undefined): Shelves {
  const { projectId, directory, stageFiles = {}, savedContracts = {} } = place;
  return {
    directory,
    saved: async (name) =>
      Object.hasOwn(savedContracts, name) ? savedContracts[name] : findContract(journal, projectId, name, undefined),
    async file(name, path) {
      if (Object.hasOwn(stageFiles, name)) return stageFiles[name];
      if (!roots) return undefined;
      if (path === undefined) {
        const fix = "Write the contract in its place, name a saved contract, or give an absolute path on the server.";
        throw new BelayError("bad_input", `${quote(name)} is relative, but this workflow has no folder. ${fix}`);
      }
      await roots.requirePath(path, "The stage's contract");
      return readContractFile(name, path);
    },
  };
}
