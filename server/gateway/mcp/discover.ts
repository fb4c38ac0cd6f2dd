import { mkdir, mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { BelayError } from "@/server/base/errors";
import type { McpServer } from "@/server/contract/tools";
import type { Database } from "@/server/database/connect";
import { selectSandbox } from "@/server/sandbox/select";
import type { Sandbox } from "@/server/sandbox/sandbox";
import { removeFolder } from "@/server/workspace/folders";
import { noteSeen, type KnownTool } from "./classes";
import type { Surroundings } from "./link";
import { ServerSession } from "./server-session";

export interface Discovery extends Pick<Surroundings, "settings" | "vault"> {
  database: Database;
  projectId: string;
  signal: AbortSignal;
}

/** Lists a server's tools outside any run, and calls none. A program gets an empty workspace. */
export async function discover(server: McpServer, discovery: Discovery): Promise<KnownTool[]> {
  const { settings, vault, database, projectId, signal } = discovery;
  const parent = join(settings.home, "discoveries");
  await mkdir(parent, { recursive: true, mode: 0o700 });
  const root = await mkdtemp(join(parent, "mcp-"));
  let sandbox: Promise<Sandbox> | undefined;
  const session = new ServerSession(server, {
    settings,
    vault,
    sandbox: () => (sandbox ??= selectSandbox(settings)),
    folder: async () => join(root, "tools"),
    workspaceFolder: () => mkdtemp(join(root, "workspace-")),
    hide: [],
    onVisits() {},
  });
  try {
    const listed = await session.list(signal);
    if (!listed.ok) throw new BelayError("bad_input", listed.problem);
    return await noteSeen(database, projectId, server, listed.definitions);
  } finally {
    await session.close();
    await removeFolder(root);
  }
}
