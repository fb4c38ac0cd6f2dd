import { BelayError } from "@/server/base/errors";
import type { Database } from "@/server/database/connect";
import type { ForgeConnection } from "@/server/database/generated/client";
import type { Settings } from "@/server/machine/settings";
import type { ForgeKind } from "@/server/project/forges";
import { isAddressOf, type Address } from "./address";

/** Where one project's connections are. */
export interface ForgeStore {
  settings: Settings;
  database: Database;
  projectId: string;
}

export interface Connection extends Address {
  id: string;
  organisationId: string;
  projectId: string;
  name: string;
  kind: ForgeKind;
  /** The token's user, as of when it was stored. */
  login: string;
  /** As of the last test. */
  defaultBranch: string;
  /** Globs of the branches that Belay may open pull requests against. With none, only the default branch. */
  targets: string[];
  /** Whether Belay may merge at all. */
  merge: boolean;
}

export function connectionOf(row: ForgeConnection): Connection {
  const { id, organisationId, projectId, name, url, repository, login, defaultBranch, merge } = row;
  const [kind, targets] = [row.kind as ForgeKind, JSON.parse(row.targets) as string[]];
  return { id, organisationId, projectId, name, kind, url, repository, login, defaultBranch, targets, merge };
}

export function connectionRows({ database, projectId }: Omit<ForgeStore, "settings">): Promise<ForgeConnection[]> {
  return database.prisma.forgeConnection.findMany({ where: { projectId }, orderBy: { name: "asc" } });
}

/** By name or id. With neither, the project's only one. */
export async function connectionRow(store: Omit<ForgeStore, "settings">, name?: string): Promise<ForgeConnection> {
  const rows = await connectionRows(store);
  const [row, other] = name === undefined ? rows : rows.filter((each) => each.name === name || each.id === name);
  const names = rows.map((each) => each.name).join(", ");
  if (other) throw new BelayError("bad_input", `The project has several forge connections. Name one of ${names}.`);
  if (row) return row;
  const fix = rows.length > 0 ? `It has ${names}.` : 'Add one with "belay forge add", or on the Forges page.';
  throw new BelayError(
    "not_found",
    `The project has no forge connection${name ? ` ${JSON.stringify(name)}` : ""}. ${fix}`,
  );
}

/** The connection to the repository that a contract's source names, if there is one. */
export async function connectionTo(
  store: Omit<ForgeStore, "settings">,
  source: string,
): Promise<Connection | undefined> {
  if (!/^https?:\/\//i.test(source)) return undefined;
  const row = (await connectionRows(store)).find((each) => isAddressOf(each, source));
  return row && connectionOf(row);
}
