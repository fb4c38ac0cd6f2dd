import type { Settings } from "@/server/machine/settings";
import { isWithin, orNothing, realPath } from "./paths";
import type { SandboxOptions } from "./sandbox";

/** The real paths that a sandbox's view of the system and the toolchains must not expose. */
export function hiddenPaths({ home, databaseUrl }: Settings, options: SandboxOptions): string[] {
  const secret = [home, ...socketFolders(databaseUrl), options.workspace, options.home, ...(options.hide ?? [])];
  return secret.flatMap((path) => realPath(path) ?? []);
}

export function outside(hidden: string[], paths: string[]): string[] {
  return paths.filter((path) => !hidden.some((folder) => isWithin(realPath(path) ?? path, folder)));
}

function socketFolders(databaseUrl: string | undefined): string[] {
  const url = orNothing(() => new URL(databaseUrl ?? ""));
  const hosts = [url?.searchParams.get("host"), orNothing(() => decodeURIComponent(url?.hostname ?? ""))];
  return hosts.filter((host): host is string => host?.startsWith("/") ?? false);
}
