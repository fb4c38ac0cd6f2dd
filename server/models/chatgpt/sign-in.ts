import { createHash, randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { createRemoteJWKSet, jwtVerify } from "jose";
import { BelayError, codeOf, messageOf } from "@/server/base/errors";
import { readOrMakePrivateFile } from "@/server/machine/private-file";
import type { Settings } from "@/server/machine/settings";
import { changeAccount, chatGptFile, readAccount, type Account } from "./account";
import { Denied, discover, OPENAI_ISSUER, PLAN_SCOPE, requestGrant, RESOURCE, tokensOf } from "./issuer";

const WAIT_MINUTES = 10;
const CALLBACK_PATH = "/auth/callback";

interface SignIn {
  port: number;
  /** Registers Belay anew, for an account other than the last one. */
  isOtherAccount: boolean;
  /** Gets the address that the person must open. */
  show(url: string): void;
}

/** OpenAI's "Sign in with ChatGPT" for open-source programs: an authorization code with PKCE, sent to the loopback. */
export async function signIn(settings: Settings, { port, isOtherAccount, show }: SignIn): Promise<Account> {
  const issuer = settings.env.BELAY_CHATGPT_ISSUER?.trim() || OPENAI_ISSUER;
  if (!/^https?:\/\/[^/\s]+$/.test(issuer) || !URL.canParse(issuer)) {
    throw new BelayError("bad_input", `BELAY_CHATGPT_ISSUER is not an origin such as ${OPENAI_ISSUER}. Unset it.`);
  }
  const last = readAccount(settings);
  const known = !isOtherAccount && last?.issuer === issuer ? last : undefined;
  const endpoints = await discover(issuer);
  const hostId = await readOrMakePrivateFile(chatGptFile(settings, "host-id"), () => `urn:uuid:${randomUUID()}`);
  const [state, nonce, verifier] = [random(), random(), random()];

  let redirectUri = "";
  const answer = await callback(port, state, (address) => {
    redirectUri = address;
    const query = new URLSearchParams({
      ...(known ? { client_id: known.clientId } : { client_id: "dynamic_agent_client", agent_name_hint: "Belay" }),
      ext_agent_host_id: hostId,
      response_type: "code",
      redirect_uri: redirectUri,
      scope: `openid profile email offline_access resource.invoke ${PLAN_SCOPE}`,
      resource: RESOURCE,
      state,
      nonce,
      code_challenge_method: "S256",
      code_challenge: createHash("sha256").update(verifier).digest("base64url"),
    });
    show(`${endpoints.authorization_endpoint}?${query}`);
  });
  const [code, clientId] = [answer.get("code"), known?.clientId ?? answer.get("client_id")];
  if (!code || !clientId) throw new Denied(answer.get("error"));

  const form = { code, client_id: clientId, code_verifier: verifier, redirect_uri: redirectUri };
  const grant = await requestGrant(endpoints, { grant_type: "authorization_code", ...form });
  const keys = createRemoteJWKSet(new URL(endpoints.jwks_uri));
  const { payload } = await jwtVerify(grant.id_token ?? "", keys, { issuer, audience: clientId }).catch(
    (error: unknown) => {
      throw unproven(messageOf(error));
    },
  );
  if (payload.nonce !== nonce || !payload.sub) throw unproven("it answers another sign-in");
  if (known && known.subject !== payload.sub) {
    throw new BelayError("bad_input", 'That is not the last account. Run "belay chatgpt login --other-account".');
  }
  if (!grant.refresh_token || !grant.scope?.split(" ").includes(PLAN_SCOPE)) {
    throw new BelayError("bad_input", "The account did not let Belay use its plan. Allow it, with an eligible plan.");
  }
  const email = typeof payload.email === "string" ? payload.email : undefined;
  const account = { issuer, clientId, subject: payload.sub, email, tokens: tokensOf(grant, grant.refresh_token) };
  return changeAccount(settings, () => account);
}

function random(): string {
  return randomBytes(32).toString("base64url");
}

function unproven(why: string): BelayError {
  return new BelayError("setup", `The sign-in's ID token is not valid (${why}). Check the clock, and try again.`);
}

/** The query of the first request that brings `state` back. */
async function callback(port: number, state: string, onListening: (url: string) => void): Promise<URLSearchParams> {
  const server = createServer((request, response) => {
    const [path, search] = (request.url ?? "").split("?");
    const query = new URLSearchParams(search);
    const isAnswer = path === CALLBACK_PATH && query.get("state") === state;
    response.writeHead(isAnswer ? 200 : 400, { "content-type": "text/plain", connection: "close" });
    if (isAnswer) response.end("Go back to the terminal.", () => server.emit("answer", query));
    else response.end("This is not the sign-in that Belay waits for.");
  });
  await once(server.listen(port, "127.0.0.1"), "listening").catch((error: unknown) => {
    throw new BelayError("bad_input", `Cannot listen on port ${port} (${codeOf(error)}). Choose another --port.`);
  });
  try {
    onListening(`http://127.0.0.1:${(server.address() as AddressInfo).port}${CALLBACK_PATH}`);
    const [query] = await once(server, "answer", { signal: AbortSignal.timeout(WAIT_MINUTES * 60_000) }).catch(() => {
      throw new BelayError("bad_input", `Nobody signed in within ${WAIT_MINUTES} minutes. Try again.`);
    });
    return query as URLSearchParams;
  } finally {
    server.close().closeAllConnections();
  }
}
