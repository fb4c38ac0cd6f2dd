import { HOME_ORGANISATION, type Caller } from "@/server/auth/caller";
import { requireRights, type Requirement } from "@/server/auth/rights";
import { scopedTo } from "@/server/auth/scope";
import { acting } from "@/server/database/audit";
import type { Journal } from "@/server/journal/journal";
import type { Settings } from "@/server/machine/settings";

export interface Asking {
  settings: Settings;
  journal: Journal;
  caller: Caller;
}

/**
 * Every procedure, and every route that has a caller, passes here. It refuses a caller without the rights, and gives
 * the rest a view of the installation that holds only what is theirs.
 */
export function admitted(
  { settings, journal, caller }: Asking,
  name: string,
  requirement: Requirement & { changes: boolean },
): Asking {
  requireRights(caller, name, requirement);
  const { organisationId, projectId, actor, address } = caller;
  const seen = requirement.reach === "installation" ? journal.database : scopedTo(journal.database, caller);
  const database = requirement.changes ? acting(seen, { name, organisationId, projectId, actor, address }) : seen;
  const isGuest = organisationId !== HOME_ORGANISATION;
  return { settings: isGuest ? { ...settings, isGuest } : settings, journal: { ...journal, database }, caller };
}
