import { rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { messageOf } from "@/server/base/errors";
import { presetOf, type AcpPreset } from "@/server/contract/agent";
import { configuredProviders, splitId } from "@/server/models/providers";
import { layFiles } from "@/server/workspace/loose-files";
import type { Desk } from "../outside/desk";
import type { Door } from "../outside/door";
import { AgentFault } from "../outside/fault";
import { findPreset, installPreset, packageOf, sharePreset } from "./install";
import type { Start } from "./presets/preset";
import { PRESETS } from "./presets/presets";
import { AGENT_STATE } from "./state-folder";

const LOOK_MS = 60_000;

export interface Prepared {
  start: Start;
  /** As the agent sees it. */
  workspace: string;
  /** What the trace calls the program. */
  label: string;
}

/** Everything that must be in place before the process starts. */
export async function prepareStart(desk: Desk, door: Door): Promise<Prepared> {
  const { agent } = desk.run.contract;
  const leaseFolder = dirname(desk.supplies.workspace.folder);
  // There is one only after a crash, and an agent that lacks it starts afresh.
  await rename(join(leaseFolder, AGENT_STATE), join(leaseFolder, "home", AGENT_STATE)).catch(() => {});
  const script = `mkdir -p ~/${AGENT_STATE}; pwd -P; echo ~/${AGENT_STATE}`;
  const { output } = await desk.during(desk.session.spawn({ script, timeoutMs: LOOK_MS, outputLimit: 10_000 }));
  const [workspace = "", state = ""] = output.trim().split("\n").slice(-2);
  const env = { ...door.env, BELAY_ATTEMPT: String(desk.run.attempt), BELAY_AGENT_STATE: state };

  const preset = presetOf(agent);
  if (!preset) return { start: { script: agent.acp ?? "", env }, workspace, label: agent.acp ?? "" };
  const { kit, lacks } = desk.session;
  if (lacks.hostPrograms) throw new AgentFault("agent_missing", `${preset} cannot start. ${lacks.hostPrograms}`);
  if (!kit) throw new Error("A preset needs a session with a kit.");
  const folder = await installed(desk, preset);
  // The run's folder may have gone during the install, and must not be made again.
  desk.dismissed.throwIfAborted();
  await desk.during(sharePreset(folder, join(kit.folder, preset)));
  const { files = {}, ...start } = PRESETS[preset].start({
    door,
    workspace,
    state,
    modules: `${kit.seenAt}/${preset}/node_modules`,
    settings: `${kit.seenAt}/settings`,
    model: desk.run.model ? splitId(desk.run.model.id) : undefined,
    providers: configuredProviders(desk.supplies.settings),
  });
  const laid = Object.entries(files).map(([name, text]) => ({
    path: `settings/${name}`,
    bytes: Buffer.from(text),
    executable: text.startsWith("#!"),
  }));
  await layFiles(kit.folder, laid);
  return { start: { ...start, env: { ...env, ...start.env } }, workspace, label: `${preset} (${packageOf(preset)})` };
}

async function installed(desk: Desk, preset: AcpPreset): Promise<string> {
  const { settings } = desk.supplies;
  const found = findPreset(preset, settings);
  if (found) return found;
  desk.note({ type: "agent.installing", program: packageOf(preset) });
  // An install outlives a dismissal, since the next run needs it too.
  return desk.during(installPreset(preset, settings)).catch((error: unknown) => {
    throw new AgentFault("agent_missing", messageOf(error));
  });
}
