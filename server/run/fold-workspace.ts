import type { EventOf } from "./events";
import { withLastTurn } from "./fold-calls";
import type { Stop } from "./records";
import type { RunState } from "./state";
import { deletionStop, setupFailure, succeeded } from "./stops";
import type { SandboxFacts } from "./values";

type WorkspaceEvent = EventOf<"workspace.prepared" | "workspace.changed" | "network.visited">;

/** The part of the fold that follows the files and the sandbox. */
export function changesByWorkspaceEvent(run: RunState, event: WorkspaceEvent): Partial<RunState> {
  switch (event.type) {
    case "workspace.prepared":
      return prepared(run, event);
    case "workspace.changed":
      return {
        tree: event.checkpoint.tree,
        checkpoints: [...run.checkpoints, event.checkpoint],
        unapprovedPaths: union(run.unapprovedPaths, event.unapproved),
        deletedFiles: event.deleted ?? run.deletedFiles,
        stop: run.stop ?? deletionStop(run, event.deleted ?? 0),
      };
    case "network.visited":
      return visited(run, event);
  }
}

function prepared(run: RunState, { sandbox, setup }: EventOf<"workspace.prepared">): Partial<RunState> {
  const stop: Stop | null =
    setup && !succeeded(setup)
      ? { reason: "setup_failed", detail: `${setupFailure(setup)}. Fix that command and start the contract again.` }
      : run.stop;
  return { ...ranIn(run, sandbox), prepared: true, stop, turns: withLastTurn(run, () => ({ rebuilt: true })) };
}

function visited(run: RunState, { by, visits }: EventOf<"network.visited">): Partial<RunState> {
  const reached = visits.filter(({ allowed }) => allowed).map(({ host }) => host);
  const refused = visits.filter(
    ({ allowed, host }) => !allowed && !run.refusedHosts.some((seen) => seen.host === host),
  );
  return {
    setupHosts: by === "setup" ? union(run.setupHosts, reached) : run.setupHosts,
    reachedHosts: by === "agent" ? union(run.reachedHosts, reached) : run.reachedHosts,
    refusedHosts: [...run.refusedHosts, ...refused],
  };
}

export function ranIn(run: RunState, sandbox: SandboxFacts): Partial<RunState> {
  return {
    sandboxDriver: sandbox.driver,
    sandboxGaps: union(run.sandboxGaps, sandbox.gaps ?? []),
    unsandboxed: run.unsandboxed || !sandbox.isolated,
  };
}

export function union(known: string[], more: string[]): string[] {
  return more.length === 0 ? known : [...new Set([...known, ...more])];
}
