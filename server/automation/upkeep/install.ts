import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { BelayError } from "@/server/base/errors";
import { Refusal } from "@/server/contract/scalar";
import { propose } from "@/server/engine/propose";
import { validContract } from "@/server/engine/start";
import { findContract, saveContract } from "@/server/journal/contracts";
import { packageRoot } from "@/server/machine/package-root";
import { proposedContract, type Proposal } from "@/server/project/proposal";
import { UPKEEP, type UpkeepName } from "@/server/project/upkeep";
import { admit } from "@/server/secrets/admit";
import type { TriggerStore } from "../triggers/check";
import { readCron, readTimezone } from "../triggers/cron";
import { saveTrigger } from "../triggers/store";
import { triggerView, type TriggerView } from "../triggers/views";
import { finderFor, type WrittenCheck } from "./finders";

export interface UpkeepRequest {
  templates: UpkeepName[];
  /** A folder of the server, or a git URL. */
  source: string;
  /** In place of each template's own. */
  cron?: string | undefined;
  timezone: string;
  agent?: { model?: string | undefined; acp?: string | undefined } | undefined;
  deliver?: string | undefined;
  signal?: AbortSignal | undefined;
}

export interface Installed {
  added: TriggerView[];
  leftOut: { template: UpkeepName; reason: string }[];
}

/** Fits each template to the repository as `belay init` finds it, and saves it with a trigger of the same name. */
export async function installUpkeep(store: TriggerStore, request: UpkeepRequest): Promise<Installed> {
  const { settings, journal, organisationId, projectId, actor } = store;
  const { source, timezone, agent, deliver, signal } = request;
  const { refuseSecretsIn } = await admit({ settings, database: journal.database, projectId }, { author: actor });
  // Before anything slow runs.
  refuseSecretsIn("The request", [source, agent, deliver]);
  validContract(JSON.stringify({ objective: "Work.", agent, deliver }));
  for (const read of [readTimezone(timezone), request.cron === undefined || readCron(request.cron.trim())]) {
    if (read instanceof Refusal) throw new BelayError("bad_input", `The schedule cannot be used: ${read.message}`);
  }
  const proposal = await propose(settings, journal, { organisationId, projectId, author: actor, source, signal });

  const installed: Installed = { added: [], leftOut: [] };
  for (const template of new Set(request.templates)) {
    const name = `upkeep-${template}`;
    const isThere = (await journal.database.prisma.trigger.count({ where: { projectId, name } })) > 0;
    const fitted = isThere ? `The trigger ${name} exists. Edit it, or remove it first.` : await fit(template, proposal);
    if (typeof fitted === "string") {
      installed.leftOut.push({ template, reason: fitted });
      continue;
    }
    const text = stringify({ ...fitted, agent, deliver }, { lineWidth: 0 });
    refuseSecretsIn("The contract", validContract(text));
    const { version } = await saveContract(journal, { projectId, name, text });
    const isNewest = (await findContract(journal, projectId, name, undefined)).version === version;
    const on = { cron: request.cron ?? UPKEEP[template].cron, timezone };
    const trigger = stringify({ name, contract: name, ...(!isNewest && { version }), on, unless_passing: true });
    installed.added.push(await triggerView(store, (await saveTrigger(store, trigger, null)).trigger));
  }
  return installed;
}

/** The fields of the contract, or why there can be none. */
async function fit(name: UpkeepName, proposal: Proposal): Promise<object | string> {
  const { source, commands, tried } = proposal;
  const template = parse(await readFile(join(packageRoot(), "examples/upkeep", `${name}.yaml`), "utf8")) as object;
  if (name === "stale-docs") return { ...template, workspace: { source } };
  if (tried?.setup?.succeeded === false) return `The project's set-up fails. See "belay init". ${tried.setup.reason}`;

  // A test that happened to fail today is the very one that flaky-tests is for.
  const choices = name === "flaky-tests" ? { knownFailures: new Map() } : {};
  const { acceptance: own = [] } = parse(proposedContract(proposal, choices)) as { acceptance?: WrittenCheck[] };
  const finder = finderFor(name, commands, own);
  if (typeof finder === "string") return finder;
  const setup = [...finder.setup, commands.setup].filter(Boolean).join("\n") || undefined;
  return { ...template, workspace: { source, setup }, scope: finder.scope, acceptance: [...finder.checks, ...own] };
}
