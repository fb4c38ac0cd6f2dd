import { join } from "node:path";
import type { Recorder } from "@/server/journal/lease";
import type { EventOf } from "@/server/run/events";
import { succeeded } from "@/server/run/stops";
import type { CommandOutcome } from "@/server/run/values";
import type { SandboxOptions } from "@/server/sandbox/sandbox";
import type { Lab } from "./lab";
import { keepCaches, seedCaches } from "./tool-caches";

const SETUP_TIMEOUT_MS = 20 * 60_000;
const OUTPUT_BYTES = 32_000;

export type Place = Pick<SandboxOptions, "workspace" | "home">;

export function placeIn(root: string): Place {
  return { workspace: join(root, "workspace"), home: join(root, "home") };
}

/** What every sandbox of a run has in common. */
export function sandboxOptions(
  recorder: Recorder,
  place: Place,
  by: EventOf<"network.visited">["by"] = "verifier",
): SandboxOptions {
  const { run } = recorder;
  const { env, network, limits } = run.contract.workspace;
  const { kind, source } = run.base;
  return {
    ...place,
    env,
    limits,
    hide: source !== null && kind !== "url" ? [source] : [],
    network: { hosts: network },
    onLastVisits: (visits) => recorder.record({ type: "network.visited", by, visits }),
  };
}

/**
 * Runs the contract's set-up, if it has one, on the base or on the agent's result. On the base it shows which hosts
 * it needs. The agent may have rewritten what runs on the result, so there it gets those hosts and no others.
 */
export async function runSetup(
  { settings, recorder, sandbox, signal }: Pick<Lab, "settings" | "recorder" | "sandbox" | "signal">,
  place: Place,
  on: "base" | "result",
): Promise<CommandOutcome | undefined> {
  const { setup, network } = recorder.run.contract.workspace;
  await seedCaches(settings, recorder.run, place.home);
  if (setup === undefined) return undefined;
  const session = await sandbox.open({
    ...sandboxOptions(recorder, place, on === "base" ? "setup" : "verifier"),
    network: { hosts: [...network, ...recorder.run.setupHosts], registries: true, anyPublicHost: on === "base" },
  });
  const outcome = await session
    .spawn({ script: setup, strict: true, timeoutMs: SETUP_TIMEOUT_MS, outputLimit: OUTPUT_BYTES, signal })
    .finally(() => session.close());
  signal.throwIfAborted();
  if (on === "base" && succeeded(outcome)) await keepCaches(settings, recorder.run, place.home);
  return outcome;
}
