import type { Recorder } from "@/server/journal/lease";
import type { CommandOutcome } from "@/server/run/values";
import type { Sandbox, SandboxOptions } from "@/server/sandbox/sandbox";

const SETUP_TIMEOUT_MS = 20 * 60_000;
const OUTPUT_BYTES = 32_000;

export type Place = Pick<SandboxOptions, "workspace" | "home">;

/** What every sandbox of a run has in common. */
export function sandboxOptions({ run }: Recorder, place: Place): SandboxOptions {
  const { env, network } = run.contract.workspace;
  const hide = run.base.kind === "repository" || run.base.kind === "folder" ? [run.base.source ?? ""] : [];
  return { ...place, env, hide, network: { hosts: network } };
}

/**
 * Runs the contract's set-up, if it has one, on the base or on the agent's result. On the base it shows which hosts
 * it needs. The agent may have rewritten what runs on the result, so there it gets those hosts and no others.
 */
export async function runSetup(
  { recorder, sandbox, signal }: { recorder: Recorder; sandbox: Sandbox; signal: AbortSignal },
  place: Place,
  on: "base" | "result",
): Promise<CommandOutcome | undefined> {
  const { setup, network } = recorder.run.contract.workspace;
  if (setup === undefined) return undefined;
  const session = await sandbox.open({
    ...sandboxOptions(recorder, place),
    network: { hosts: [...network, ...recorder.run.setupHosts], registries: true, anyPublicHost: on === "base" },
  });
  try {
    const outcome = await session.spawn({
      script: setup,
      strict: true,
      timeoutMs: SETUP_TIMEOUT_MS,
      outputLimit: OUTPUT_BYTES,
      signal,
    });
    signal.throwIfAborted();
    const visits = session.takeHostVisits();
    if (visits.length > 0)
      recorder.record({ type: "network.visited", by: on === "base" ? "setup" : "verifier", visits });
    return outcome;
  } finally {
    await session.close();
  }
}
