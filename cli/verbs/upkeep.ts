import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { ownTimezone } from "@/server/base/own-timezone";
import { oneLine } from "@/server/base/visible";
import { UPKEEP, UPKEEP_NAMES, type UpkeepName } from "@/server/project/upkeep";
import { withConnection } from "../connect";
import { EXIT } from "../exit";
import { print, printJson, tell, type JsonOption } from "../output";
import type { ProjectOption } from "../project-option";
import { shutdownSignal, unlessStopped } from "../shutdown";
import { localMinute, show } from "./lists";
import { NEEDS_A_SERVER } from "./trigger";

interface AddOptions extends JsonOption, ProjectOption {
  source: string;
  cron?: string;
  timezone?: string;
  model?: string;
  agent?: string;
  deliver?: "pull_request" | "branch" | "patch";
}

export async function list({ json }: JsonOption): Promise<number> {
  const items = UPKEEP_NAMES.map((name) => ({ name, ...UPKEEP[name] }));
  return show(items, json, "", ["TEMPLATE", "SCHEDULE", "WHAT IT DOES"], (each) => [
    each.name,
    each.cron,
    each.summary,
  ]);
}

export async function add(templates: UpkeepName[], options: AddOptions): Promise<number> {
  const { json, project, source, cron, timezone = ownTimezone(), model, agent: acp, deliver } = options;
  const input = {
    project,
    cron,
    timezone,
    deliver,
    source: source.includes(":") && !existsSync(source) ? source : resolve(source),
    templates: templates.length > 0 ? templates : undefined,
    agent: (model ?? acp) === undefined ? undefined : { model, acp },
  };
  const signal = shutdownSignal();
  if (!json) tell("Reading the repository, and running its set-up and checks once in the sandbox…");
  const installed = await unlessStopped(signal, () =>
    withConnection(async ({ api, journal }) => {
      const result = await api.upkeep.install.mutate(input, { signal });
      if (journal && result.added.length > 0) tell(NEEDS_A_SERVER);
      return result;
    }),
  );
  if (!installed) return EXIT.interrupted;
  const { added, leftOut } = installed;
  if (json) printJson(installed);
  else {
    for (const { name, nextFirings } of added)
      print(`Added ${name}. It first looks at ${localMinute(nextFirings[0]!)}.`);
    for (const { template, reason } of leftOut) print(oneLine(`Left out ${template}. ${reason}`));
    if (added[0]) tell(`To look now: belay trigger fire ${added[0].name}`);
  }
  return added.length > 0 ? EXIT.ok : EXIT.notVerified;
}
