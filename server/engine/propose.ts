import { join } from "node:path";
import { treeOf } from "@/server/base/text-tree";
import type { Journal } from "@/server/journal/journal";
import type { Settings } from "@/server/machine/settings";
import { detectCommands, type ProjectCommands } from "@/server/project/commands";
import { proposedContract, type Proposal } from "@/server/project/proposal";
import { rootsFor } from "@/server/workspace/roots";
import { openSnapshotStore } from "@/server/workspace/store";
import { atMostAtOnce } from "./at-once";
import { withScratch } from "./scratch";
import { validContract } from "./start";
import { readFiles } from "./starting-files";
import { tryContract, type TryRequest } from "./try-contract";

const enter = atMostAtOnce(2, "readings of a repository");

export type ProposeRequest = Omit<TryRequest, "contractText" | "secrets"> & { source: string };

/** Finds a repository's set-up and checks, and runs them once in the sandbox. It needs no model and stores nothing. */
export async function propose(settings: Settings, journal: Journal, request: ProposeRequest): Promise<Proposal> {
  const commands = await enter(() => commandsOf(settings, journal, request));
  const untried = { source: request.source, commands, tried: null };
  if (commands.checks.length === 0 && commands.setup === undefined) return untried;
  const tried = await tryContract(settings, journal, { ...request, contractText: proposedContract(untried) });
  return { ...untried, tried };
}

function commandsOf(settings: Settings, journal: Journal, request: ProposeRequest): Promise<ProjectCommands> {
  const contractText = JSON.stringify({ objective: "Read the repository.", workspace: { source: request.source } });
  return withScratch(
    settings,
    async ({ folder, blobs }) => {
      const roots = await rootsFor(settings, request.author);
      const contract = validContract(contractText);
      const { base } = await readFiles(settings, { ...journal, blobs }, { ...request, contractText }, contract, roots);
      const store = await openSnapshotStore({ gitDir: join(folder, "git"), base, checkpoints: [], blobs });
      return detectCommands(treeOf(await store.listPaths(base.tree), (path) => store.readFile(base.tree, path)));
    },
    journal.blobs,
  );
}
