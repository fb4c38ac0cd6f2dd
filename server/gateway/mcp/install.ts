import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { listed } from "@/server/receipt/not-verified";
import { endingOf, succeeded } from "@/server/run/stops";
import type { HostVisit } from "@/server/run/values";
import { quote } from "@/server/sandbox/inside/quote.mjs";
import { removeFolder } from "@/server/workspace/folders";
import { ServerFault, type Reached, type Surroundings } from "./link";

const SETUP_TIMEOUT_MS = 10 * 60_000;
export const LAST_WORDS_BYTES = 2_000;

/** Enters the server's own folder, which is its HOME. Nothing is then looked up in the workspace. */
export function inServerFolder(script: string, env: Record<string, string>): string {
  const variables = Object.entries(env).map(([name, value]) => `export ${quote(`${name}=${value}`)}`);
  return ["cd || exit", 'export PATH="$HOME/node_modules/.bin:$HOME/venv/bin:$PATH"', ...variables, script].join("\n");
}

export function networkKeyOf(server: string): string {
  return `mcp.network of the server "${server}"`;
}

/** The server's own folder, after its set-up has run there once. Set-up never sees the workspace. */
export async function install(
  name: string,
  { setup, env, network }: Reached<"stdio">,
  { folder, sandbox, hide, onVisits }: Surroundings,
  signal: AbortSignal,
): Promise<string> {
  const root = join(await folder(), name);
  const [home, empty, marker] = [join(root, "home"), join(root, "empty"), join(root, "installed")];
  if (setup === undefined || existsSync(marker)) return home;

  await removeFolder(root);
  await mkdir(empty, { recursive: true });
  const access = { hosts: network, registries: true, listedIn: networkKeyOf(name) };
  const visits: HostVisit[] = [];
  const onLastVisits = (last: HostVisit[]): void => void visits.push(...last);
  const session = await (
    await sandbox()
  ).open({ workspace: empty, home, env: {}, hide, network: access, onLastVisits });
  const script = inServerFolder(setup, env);
  const outcome = await session
    .spawn({ script, strict: true, timeoutMs: SETUP_TIMEOUT_MS, outputLimit: LAST_WORDS_BYTES, signal })
    .finally(() => session.close());
  onVisits(visits);
  signal.throwIfAborted();
  if (!succeeded(outcome)) {
    const refused = visits.filter(({ allowed }) => !allowed).map(({ host }) => host);
    const advice = refused.length > 0 ? `. If it needs ${listed(refused)}, add that to the server's "network"` : "";
    throw new ServerFault(`its setup ${endingOf(outcome)}${advice}`, outcome.output);
  }
  await writeFile(marker, "");
  return home;
}
