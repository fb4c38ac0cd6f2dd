import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "@/server/base/digest";
import type { Settings } from "@/server/machine/settings";

/** How a running server tells the command line on the same BELAY_HOME where it is. */
export interface ServerFile {
  url: string;
  publicUrl: string;
  token: string;
  pid: number;
  /** A digest of its DATABASE_URL. */
  database: string;
}

const pathOf = (settings: Settings): string => join(settings.home, "server.json");

/** Returns what takes the announcement back. */
export function announceServer(
  settings: Settings,
  server: Pick<ServerFile, "url" | "publicUrl" | "token">,
): () => void {
  const file: ServerFile = { ...server, pid: process.pid, database: sha256(settings.databaseUrl ?? "") };
  const draft = `${pathOf(settings)}.${process.pid}`;
  writeFileSync(draft, JSON.stringify(file), { mode: 0o600 });
  renameSync(draft, pathOf(settings));
  return () => {
    if (announcedServer(settings)?.pid === process.pid) rmSync(pathOf(settings), { force: true });
  };
}

export function announcedServer(settings: Settings): ServerFile | undefined {
  try {
    const file = JSON.parse(readFileSync(pathOf(settings), "utf8")) as ServerFile;
    process.kill(file.pid, 0);
    const otherDatabase = settings.databaseUrl !== undefined && file.database !== sha256(settings.databaseUrl);
    return otherDatabase ? undefined : file;
  } catch {
    // No file, or one that a killed server left behind.
    return undefined;
  }
}
