import { BelayError } from "@/server/base/errors";
import type { Role } from "@/server/base/roles";
import { parametersDeclaredIn } from "@/server/contract/declared-parameters";
import type { Problem } from "@/server/contract/findings";
import type { Parameters } from "@/server/contract/parameters";
import { connectionRow } from "@/server/forge/connections";
import { findContract } from "@/server/journal/contracts";
import type { Journal } from "@/server/journal/journal";
import type { Settings } from "@/server/machine/settings";
import type { Actor } from "@/server/run/records";
import { findWorkflow } from "../saved/versions";
import type { Definition } from "./definition";
import { misfits, parseTrigger, type Fault } from "./parse";

/** Where one project's triggers are, and who is asking. */
export interface TriggerStore {
  settings: Settings;
  journal: Journal;
  organisationId: string;
  projectId: string;
  actor: Actor;
  role: Role;
}

/** What a trigger starts. */
export interface Target {
  version: number;
  text: string;
  directory: string | null;
  stageFiles?: Record<string, string>;
}

export type CheckedTrigger =
  | { ok: true; definition: Definition; target: Target; declared: Parameters; connectionId: string | null }
  | { ok: false; problems: Problem[] };

/** Reads a trigger's text, and holds it against what the project has. */
export async function checkTrigger(store: TriggerStore, text: string): Promise<CheckedTrigger> {
  const parsed = parseTrigger(text);
  if (!parsed.ok) return parsed;
  const { definition } = parsed;
  const { starts, on } = definition;
  const { journal, projectId } = store;
  const faults: Fault[] = [];
  const noting =
    (...at: string[]) =>
    (error: unknown): undefined => {
      if (!(error instanceof BelayError)) throw error;
      faults.push({ at, message: error.message });
    };
  const target = await findTarget(journal, projectId, starts).catch(noting(starts.kind));
  const connection =
    on.kind === "forge"
      ? await connectionRow({ database: journal.database, projectId }, on.forge).catch(noting("on", "forge"))
      : undefined;
  const declared = target ? parametersDeclaredIn(target.text) : {};
  if (target) faults.push(...misfits(definition, declared));
  if (!target || faults.length > 0) return { ok: false, problems: parsed.place(faults) };
  return { ok: true, definition, target, declared, connectionId: connection?.id ?? null };
}

export function findTarget(journal: Journal, projectId: string, starts: Definition["starts"]): Promise<Target> {
  const { kind, name, version } = starts;
  return kind === "workflow"
    ? findWorkflow(journal.database, projectId, name, version)
    : findContract(journal, projectId, name, version);
}
