import { once } from "node:events";
import { createServer } from "node:http";
import { afterAll, beforeAll } from "vitest";
import { requestHandler } from "@/server/api/http/handler";
import { oidcSettingsOf } from "@/server/auth/oidc";
import { openSignIn } from "@/server/auth/sign-in";

/** The real HTTP gate in front of `useEngine()`, with no pages. `env` points a command line at it, with a token. */
export function useGate(belay, env = {}) {
  const gate = { url: "", token: "", env: {}, close() {} };
  beforeAll(async () => {
    const opened = await openGate(belay, env);
    const { token } = await belay.api.tokens.create.mutate({ name: "tests" });
    Object.assign(gate, opened, { token, env: { BELAY_URL: opened.url, BELAY_TOKEN: token } });
  });
  afterAll(() => gate.close());
  return gate;
}

/** `extra` holds further settings of this gate alone. */
export async function openGate({ journal, ...belay }, extra) {
  const server = createServer();
  const close = () => void server.close().closeAllConnections();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  try {
    const isSame = Object.keys(extra).length === 0;
    const settings = isSame ? belay.settings : { ...belay.settings, env: { ...belay.settings.env, ...extra } };
    const signIn = await openSignIn(journal.database, url, oidcSettingsOf(settings));
    const servePage = async (_request, response) => void response.writeHead(404).end();
    const site = { settings, journal, signIn, publicUrl: url, operatorToken: "none", servePage };
    server.on("request", requestHandler(site));
    return { url, server, close };
  } catch (error) {
    close();
    throw error;
  }
}
