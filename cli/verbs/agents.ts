import { installPreset, packageOf } from "@/server/agents/acp/install";
import { presetStandings, type PresetStanding } from "@/server/agents/acp/standing";
import { BelayError } from "@/server/base/errors";
import { ACP_PRESETS, presetOf } from "@/server/contract/agent";
import { quote } from "@/server/contract/findings";
import { readSettings } from "@/server/machine/settings";
import { EXIT } from "../exit";
import { print, printJson, table, tell, type JsonOption } from "../output";

export function describeStanding({ installed, lacks, package: name }: PresetStanding): string {
  return [`${name}, ${installed ? "installed" : "installed by its first run"}.`, ...lacks].join(" ");
}

export async function listAgents({ json }: JsonOption): Promise<number> {
  const standings = presetStandings(readSettings());
  if (json) printJson(standings);
  else print(table(standings.map((standing) => [standing.name, describeStanding(standing)])));
  return EXIT.ok;
}

export async function installAgent(name: string): Promise<number> {
  const preset = presetOf({ acp: name.trim() });
  if (!preset) throw new BelayError("bad_input", `${quote(name)} is no preset. Name one of ${ACP_PRESETS.join(", ")}.`);
  tell(`Installing ${packageOf(preset)}`);
  print(await installPreset(preset, readSettings()));
  return EXIT.ok;
}
