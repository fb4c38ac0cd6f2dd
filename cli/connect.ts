import { createTRPCClient, type TRPCClient } from "@trpc/client";
import type { AppRouter } from "@/server/api/router";
import { BelayError } from "@/server/base/errors";
import type { Journal } from "@/server/journal/journal";
import { readSettings, type Settings } from "@/server/machine/settings";
import { announcedServer } from "./server-file";
import { serverLink } from "./server-link";

export type Api = TRPCClient<AppRouter>;

/** The API of a server, or, with `journal`, the same API inside this process. */
export interface Connection {
  api: Api;
  settings: Settings;
  journal?: Journal;
  /** Where a browser finds the dashboard. */
  publicUrl?: string;
  /** The server at BELAY_URL, which may not see this machine's files. */
  remote?: Remote;
}

export interface Remote {
  url: string;
  token: string;
}

const PROBE_TIMEOUT_MS = 10_000;

export async function withConnection<Result>(use: (connection: Connection) => Promise<Result>): Promise<Result> {
  const settings = readSettings();
  const server = remoteServer(settings) ?? (await localServer(settings));
  if (server) return use(server);
  const { connectAlone } = await import("./alone");
  const connection = await connectAlone(settings, settings.env.BELAY_ORGANISATION?.trim());
  try {
    return await use(connection);
  } finally {
    await connection.journal.close();
  }
}

function remoteServer(settings: Settings): Connection | undefined {
  const url = settings.env.BELAY_URL?.trim().replace(/\/+$/, "");
  if (!url) return undefined;
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    throw new BelayError("bad_input", "BELAY_URL is not an address. Write it as https://HOST or http://HOST:PORT.");
  }
  const token = settings.env.BELAY_TOKEN?.trim();
  if (!token)
    throw new BelayError(
      "bad_input",
      'BELAY_URL needs BELAY_TOKEN. Make one on the server with "belay token create NAME".',
    );
  return { api: apiAt(url, token), settings, publicUrl: url, remote: { url, token } };
}

export async function localServer(settings: Settings): Promise<Connection | undefined> {
  const file = announcedServer(settings);
  if (!file) return undefined;
  const api = apiAt(file.url, file.token, settings.env.BELAY_ORGANISATION?.trim());
  // The process id may have passed to another program.
  const answers = await api.me.query(undefined, { signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) }).then(
    () => true,
    () => false,
  );
  return answers ? { api, settings, publicUrl: file.publicUrl } : undefined;
}

export function apiAt(url: string, token: string, organisation?: string): Api {
  return createTRPCClient<AppRouter>({ links: [serverLink(url, token, organisation)] });
}
