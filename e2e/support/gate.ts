import { once } from "node:events";
import { createServer } from "node:http";
import { afterAll, beforeAll } from "vitest";
import { requestHandler } from "@/server/api/http/handler";
import { openSignIn } from "@/server/auth/sign-in";

/** The real HTTP gate in front of `useEngine()`, with no pages. `env` points a command line at it, with a token. */
export function useGate(belay) {
  const gate = { url: "", token: "", env: {} };
  const server = createServer();
  beforeAll(async () => {
    await once(server.listen(0, "127.0.0.1"), "listening");
    const { settings, journal, api } = belay;
    const url = `http://127.0.0.1:${server.address().port}`;
    const signIn = await openSignIn(journal.database, url);
    const servePage = async (_request, response) => void response.writeHead(404).end();
    server.on(
      "request",
      requestHandler({ settings, journal, signIn, publicUrl: url, operatorToken: "none", servePage }),
    );
    const { token } = await api.tokens.create.mutate({ name: "tests" });
    Object.assign(gate, { url, token, env: { BELAY_URL: url, BELAY_TOKEN: token } });
  });
  afterAll(() => void server.close().closeAllConnections());
  return gate;
}
