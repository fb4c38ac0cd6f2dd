import type { IncomingMessage, ServerResponse } from "node:http";
import { fromNodeHeaders } from "better-auth/node";
import { createFirstOwner, firstOwnerSchema } from "@/server/auth/first-owner";
import { CLIENT_ADDRESS_HEADER, type SignIn } from "@/server/auth/sign-in";
import { BelayError } from "@/server/base/errors";
import type { Database } from "@/server/database/connect";
import { readBody, sendJson } from "./respond";

const MAX_BODY_BYTES = 8192;

// Of all that better-auth serves, only these are opened.
const SIGN_IN_ROUTES = ["/api/auth/sign-in/email", "/api/auth/sign-out"];
const FIRST_OWNER_ROUTE = "/api/auth/first-owner";

export function isAuthRoute(method: string | undefined, path: string): boolean {
  return method === "POST" && (path === FIRST_OWNER_ROUTE || SIGN_IN_ROUTES.includes(path));
}

export async function serveAuth(
  { database, signIn }: { database: Database; signIn: SignIn },
  url: URL,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const body = await readBody(request, MAX_BODY_BYTES);
  if (url.pathname === FIRST_OWNER_ROUTE) {
    const input = firstOwnerSchema.safeParse(parseJson(body));
    if (!input.success) throw new BelayError("bad_input", input.error.issues.map(({ message }) => message).join(" "));
    await createFirstOwner(database, input.data);
    return sendJson(response, 201, {});
  }
  const headers = fromNodeHeaders(request.headers);
  headers.set(CLIENT_ADDRESS_HEADER, request.socket.remoteAddress ?? "");
  const answer = await signIn.handle(new Request(url, { method: "POST", headers, body }));
  response.setHeaders(answer.headers).setHeader("set-cookie", answer.headers.getSetCookie());
  response.writeHead(answer.status).end(await answer.text());
}

function parseJson(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    throw new BelayError("bad_input", "The request's body is not JSON.");
  }
}
