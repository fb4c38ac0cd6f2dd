import { BelayError } from "@/server/base/errors";
import { ACP_PRESETS, type AcpPreset } from "@/server/contract/agent";
import { findExecutable } from "@/server/machine/program-search";
import type { Settings } from "@/server/machine/settings";
import { requireAccess } from "@/server/models/access";
import { findPreset, isBuiltForThisMachine, packageOf } from "./install";
import { PLATFORM } from "./presets/preset";

export interface PresetStanding {
  name: AcpPreset;
  package: string;
  installed: boolean;
  /** What would stop a contract that names it and no model. */
  lacks: string[];
}

export function presetStandings(settings: Settings): PresetStanding[] {
  return ACP_PRESETS.map((name) => {
    const installed = findPreset(name, settings) !== undefined;
    const lacks = [
      !isBuiltForThisMachine(name) && `Belay pins no build for ${PLATFORM}. Name its command line in "agent.acp".`,
      !installed && !findExecutable("npm", settings) && "Installing it needs npm on PATH.",
      lackOfKey(name, settings),
    ];
    return { name, package: packageOf(name), installed, lacks: lacks.filter((lack) => typeof lack === "string") };
  });
}

function lackOfKey(acp: AcpPreset, settings: Settings): string | undefined {
  try {
    requireAccess({ acp }, undefined, settings, { kind: "operator" });
    return undefined;
  } catch (error) {
    if (!(error instanceof BelayError)) throw error;
    // The rest is about subscriptions, and a run that is refused says it.
    return /^.*?[A-Z]+_API_KEY.*?\./.exec(error.message)?.[0].replace(`${acp} needs`, "It needs") ?? error.message;
  }
}
