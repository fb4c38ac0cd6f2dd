import { clientSettings, MCP_PATH } from "@/server/run/remote";
import { withConnection, type Connection } from "../connect";
import { EXIT } from "../exit";
import { print, printJson, tell, type JsonOption } from "../output";

export function connect(runId: string, { json }: JsonOption): Promise<number> {
  return withConnection(async ({ api, publicUrl }) => {
    const { token } = await api.runs.connect.mutate({ runId });
    const url = publicUrl ? publicUrl + MCP_PATH : null;
    if (json) printJson({ runId, url, token });
    else if (url) print(directions(runId, url, token));
    else print(`Token: ${token}\nNo server is running. "belay resume ${runId}" opens the endpoint and prints its URL.`);
    return EXIT.ok;
  });
}

/** Tells how a remote agent can take a run that this command follows. Returns what ends the endpoint. */
export async function invite(connection: Connection, runId: string): Promise<() => Promise<void>> {
  const { api, settings, journal, publicUrl } = connection;
  const { token } = await api.runs.connect.mutate({ runId, replace: false });
  const door = journal && (await (await import("../remote-door")).openRemoteDoor(settings, journal));
  tell(`\n${directions(runId, `${door?.origin ?? publicUrl}${MCP_PATH}`, token)}\n`);
  return async () => door?.close();
}

function directions(runId: string, url: string, token: string | null): string {
  const opening = `${runId} takes a remote agent over MCP (Streamable HTTP).\n  URL:    ${url}`;
  if (token === null) return `${opening}\n  Its token still holds. "belay connect ${runId}" replaces it.`;
  return `${opening}\n  Token:  ${token}\nAs a client's settings:\n  ${JSON.stringify(clientSettings(url, token))}`;
}
