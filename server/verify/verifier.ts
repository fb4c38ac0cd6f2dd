import { join } from "node:path";
import type { Check } from "@/server/contract/contract";
import { STAGES } from "@/server/contract/stages";
import type { Recorder } from "@/server/journal/lease";
import { pathMatcher, violations } from "@/server/policy/paths";
import { listed } from "@/server/receipt/not-verified";
import type { CheckResult } from "@/server/run/evidence";
import { succeeded } from "@/server/run/stops";
import type { CommandOutcome } from "@/server/run/values";
import type { Sandbox } from "@/server/sandbox/sandbox";
import { copyFolder, removeFolder } from "@/server/workspace/folders";
import type { SnapshotStore } from "@/server/workspace/store";
import { runCheck } from "./check";
import { runSetup, sandboxOptions, type Place } from "./setup";

export interface Verifier {
  recorder: Recorder;
  store: SnapshotStore;
  sandbox: Sandbox;
  /** A folder of its own, which it removes when it is done. */
  folder: string;
  signal: AbortSignal;
}

/** Judges the run's tree. It works from the snapshot alone, so nothing else of the agent's workspace carries over. */
export async function verify(verifier: Verifier, attempt: number): Promise<void> {
  const { recorder, store, sandbox, folder } = verifier;
  const { contract, base, tree } = recorder.run;
  recorder.record({ type: "verification.started", attempt, tree, sandbox: sandbox.facts });
  await recorder.commit();

  const broken = violations(contract, await store.changes(base.tree, tree));
  try {
    const setup = broken.length === 0 && contract.acceptance.checks.length > 0 ? await testResult(verifier) : undefined;
    recorder.record({ type: "verification.finished", violations: broken, judgeEdits: [], setup });
  } finally {
    await removeFolder(folder);
  }
}

/** Runs set-up and the checks on a fresh copy, and returns set-up's outcome. */
async function testResult(verifier: Verifier): Promise<CommandOutcome | undefined> {
  const { recorder, store, folder } = verifier;
  const { contract, base, tree } = recorder.run;
  const shared = join(folder, "shared");
  await store.materialise(tree, placeIn(shared).workspace);
  const setup = await runSetup(verifier, placeIn(shared), "result");
  if (setup && !succeeded(setup)) return setup;

  // Set-up ran the agent's code, so the protected files are laid over whatever it did.
  const protectedPaths = (await store.listPaths(base.tree)).filter(pathMatcher(contract.constraints.protect));
  await store.restore(base.tree, placeIn(shared).workspace, protectedPaths);

  const checks = STAGES.flatMap((stage) => contract.acceptance.checks.filter((check) => check.stage === stage));
  let failedStage: Check["stage"] | undefined;
  for (const check of checks) {
    if (failedStage && check.stage !== failedStage) break;
    recorder.record({ type: "check.started", name: check.name });
    await recorder.commit();

    // Only a build may leave something for the checks after it, so any other check works on a copy.
    const root = check.build || check === checks.at(-1) ? shared : join(folder, "copy");
    if (root !== shared) await copyFolder(shared, root);
    const result = await runGuarded(verifier, check, placeIn(root), protectedPaths);
    if (root !== shared) await removeFolder(root);

    recorder.record({ type: "check.finished", result });
    if (result.status === "failed") failedStage = check.stage;
  }
  return setup;
}

async function runGuarded(
  verifier: Verifier,
  check: Check,
  place: Place,
  protectedPaths: string[],
): Promise<CheckResult> {
  const { recorder, store, sandbox, signal } = verifier;
  const session = await sandbox.open({ ...sandboxOptions(recorder, place), readOnly: protectedPaths });
  let result: CheckResult;
  try {
    result = await runCheck(check, session, signal);
    const visits = session.takeHostVisits();
    if (visits.length > 0) recorder.record({ type: "network.visited", by: "verifier", visits });
  } finally {
    await session.close();
  }
  const altered = await store.altered(recorder.run.base.tree, place.workspace, protectedPaths);
  if (altered.length === 0) return result;
  return { ...result, status: "failed", reason: `Protected files changed while it ran: ${listed(altered)}.` };
}

function placeIn(root: string): Place {
  return { workspace: join(root, "workspace"), home: join(root, "home") };
}
