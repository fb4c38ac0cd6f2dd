import type { RuledRun } from "@/server/policy/call";
import { ruleOn } from "@/server/policy/rule";
import type { SnapshotStore } from "@/server/workspace/store";
import { Repository, type MaySee } from "./repository";

const TOOL = { file: "read_file", folder: "list_directory" } as const;

/** Belay volunteers only what the agent could have had for the asking, with no approval. */
export function sightOf(run: RuledRun): MaySee {
  const { builtIn } = run.contract.tools;
  if (builtIn && !builtIn.some((name) => name === "read_file" || name === "run_command")) return () => false;
  // A map asks about hundreds of paths, and most runs have no rule at all.
  const hasRules = run.policy.length + run.contract.policy.length + run.contract.approvalRequired.tools.length > 0;
  if (!hasRules) return () => true;
  return (given, as) => {
    const path = given || ".";
    return ruleOn(run, { tool: TOOL[as], args: { path }, risk: "read", path }).outcome === "allow";
  };
}

/** That of a run which has done nothing yet. */
export function sightBeforeRun(contract: RuledRun["contract"], policy: RuledRun["policy"]): MaySee {
  return sightOf({ contract, policy, effects: [], callCounts: {}, untrustedTools: [] });
}

export async function repositoryAt(store: SnapshotStore, tree: string, maySee: MaySee): Promise<Repository> {
  return new Repository(store.objects, await store.readTree(tree), maySee);
}
