import type { ForgeConnection } from "@/server/database/generated/client";
import type { GitLogin } from "@/server/workspace/transport/login";
import type { Access } from "./api";
import { CLIENTS } from "./clients";
import { connectionOf, connectionRow, connectionTo, type Connection, type ForgeStore } from "./connections";
import { tokenOf, webhookSecretOf } from "./credentials";
import type { Forge } from "./forge";

/** No forge's window is longer, so one wrong header cannot silence a connection for days. */
const MAX_QUIET_MS = 3_600_000;

export interface OpenForge {
  connection: Connection;
  forge: Forge;
}

/** By name or id; with neither, the project's only connection. Open it anew for each piece of work. */
export async function openForge(
  store: ForgeStore,
  name?: string,
  signal?: AbortSignal,
  beforeChange?: Access["beforeChange"],
): Promise<OpenForge> {
  const row = await connectionRow(store, name);
  const connection = connectionOf(row);
  const token = await tokenOf(store, row.name);
  const access = {
    url: row.url,
    repository: row.repository,
    token,
    way: store.settings,
    signal,
    beforeChange,
    quiet: quietOf(store, row),
  };
  return { connection, forge: CLIENTS[connection.kind](access) };
}

/** What git proves itself with, if `source` is a repository that the project is connected to. */
export async function loginFor(store: ForgeStore, source: string = ""): Promise<GitLogin | undefined> {
  const connection = await connectionTo(store, source);
  return connection && (await openForge(store, connection.id)).forge.remote().login;
}

/** For a webhook, which names its connection and nothing else. */
export async function webhookReceiver(
  { settings, database }: Omit<ForgeStore, "projectId">,
  connectionId: string,
): Promise<{ connection: Connection; secret: string } | undefined> {
  if (!/^forge_\w{1,40}$/.test(connectionId)) return undefined;
  const row = await database.prisma.forgeConnection.findUnique({ where: { id: connectionId } });
  return row ? { connection: connectionOf(row), secret: await webhookSecretOf(settings, row) } : undefined;
}

/** A forge may ban a client that goes on asking while it is limited. */
function quietOf({ database }: ForgeStore, row: ForgeConnection): Access["quiet"] {
  let until = row.quietUntil?.getTime() ?? 0;
  return {
    remainingMs: () => until - Date.now(),
    async keepFor(ms) {
      until = Date.now() + Math.min(ms, MAX_QUIET_MS);
      await database.prisma.forgeConnection.updateMany({
        where: { id: row.id },
        data: { quietUntil: new Date(until) },
      });
    },
  };
}
