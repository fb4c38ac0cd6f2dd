import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { exportJWK, generateKeyPair, SignJWT } from "jose";

const CLIENT_ID = "issued-client";

/** A stand-in for OpenAI's sign-in, on the loopback. It approves at once, and each refresh token works once. */
export async function startIssuer() {
  const { publicKey, privateKey } = await generateKeyPair("RS256");
  const issuer = { url: "", asked: [], grants: 0, live: undefined, expiresIn: 3600, claims: {}, grant: {} };
  const routes = {
    "/.well-known/openid-configuration": () => ({
      authorization_endpoint: `${issuer.url}/authorize`,
      token_endpoint: `${issuer.url}/token`,
      revocation_endpoint: `${issuer.url}/revoke`,
      jwks_uri: `${issuer.url}/keys`,
    }),
    "/keys": async () => ({ keys: [await exportJWK(publicKey)] }),
    "/revoke": ({ token }) => {
      if (token === issuer.live) issuer.live = undefined;
      return {};
    },
    "/token": async (form) => {
      const asked = issuer.asked.at(-1);
      const isProven =
        form.grant_type === "refresh_token"
          ? form.refresh_token === issuer.live
          : createHash("sha256").update(form.code_verifier).digest("base64url") === asked.code_challenge;
      if (!isProven || form.client_id !== CLIENT_ID) return { error: "invalid_grant" };
      const serial = ++issuer.grants;
      issuer.live = `dummy-refresh-${serial}`;
      const claims = { iss: issuer.url, aud: CLIENT_ID, sub: "one", email: "me@belay.invalid", nonce: asked.nonce };
      const identity = new SignJWT({ ...claims, ...issuer.claims }).setProtectedHeader({ alg: "RS256" });
      return {
        access_token: `dummy-plan-token-${serial}`,
        refresh_token: issuer.live,
        id_token: await identity.sign(privateKey),
        expires_in: serial === 1 ? 0 : issuer.expiresIn,
        scope: asked.scope,
        ...issuer.grant,
      };
    },
  };
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, issuer.url);
    if (pathname === "/authorize") {
      const asked = Object.fromEntries(searchParams);
      issuer.asked.push(asked);
      const answer = new URLSearchParams({ code: "code", state: asked.state, client_id: CLIENT_ID });
      return response.writeHead(302, { location: `${asked.redirect_uri}?${answer}` }).end();
    }
    const answer = await routes[pathname](Object.fromEntries(new URLSearchParams(await text(request))));
    return response.writeHead(answer.error ? 400 : 200).end(JSON.stringify(answer));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  issuer.url = `http://127.0.0.1:${server.address().port}`;
  return Object.assign(issuer, { close: () => server.close().closeAllConnections() });
}
