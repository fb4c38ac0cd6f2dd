import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import Provider from "oidc-provider";

const CLIENT = { client_id: "belay", client_secret: "a secret for tests" };

/** The `oidc-provider` package on loopback. Whoever `next` holds is the one who signs in there. */
export async function startProvider() {
  const server = createServer((_request, response) => response.writeHead(503).end());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const own = {
    next: undefined,
    env: {
      BELAY_OIDC_ISSUER: issuer,
      BELAY_OIDC_CLIENT_ID: CLIENT.client_id,
      BELAY_OIDC_CLIENT_SECRET: CLIENT.client_secret,
      BELAY_OIDC_NAME: "Example ID",
    },
    open,
    close: () => void server.close().closeAllConnections(),
  };

  /** Until Belay at `url` is registered, it answers as a provider that is down. */
  function open(url) {
    const provider = new Provider(issuer, {
      clients: [{ ...CLIENT, redirect_uris: [`${url}/api/auth/callback/oidc`], id_token_signed_response_alg: "ES256" }],
      jwks: { keys: [privateKey.export({ format: "jwk" })] },
      cookies: { keys: ["a key for tests"] },
      claims: { email: ["email", "email_verified"], profile: ["name"] },
      features: { devInteractions: { enabled: false } },
      ttl: Object.fromEntries(["AccessToken", "Grant", "IdToken", "Interaction", "Session"].map((name) => [name, 600])),
      findAccount: (_context, accountId) => ({ accountId, claims: () => own.next }),
    });
    const answer = provider.callback();
    server.removeAllListeners("request").on("request", async (request, response) => {
      if (!request.url.startsWith("/interaction/")) return answer(request, response);
      const accountId = own.next.sub;
      const grant = new provider.Grant({ accountId, clientId: CLIENT.client_id });
      grant.addOIDCScope("openid email profile");
      const result = { login: { accountId }, consent: { grantId: await grant.save() } };
      return provider.interactionFinished(request, response, result);
    });
  }
  return own;
}
