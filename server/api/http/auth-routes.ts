import { fromNodeHeaders } from "better-auth/node";
import { z } from "zod";
import { newAccountSchema } from "@/server/auth/accounts";
import { createFirstOwner, firstOwnerSchema } from "@/server/auth/first-owner";
import { joinAs, joinWithNewAccount, openInvitation } from "@/server/auth/invitations";
import { OIDC_PROVIDER } from "@/server/auth/oidc";
import { CLIENT_ADDRESS_HEADER, type SignIn } from "@/server/auth/sign-in";
import { BelayError } from "@/server/base/errors";
import { storableText } from "../inputs";
import type { Exchange, Site } from "./exchange";
import { readBody, sendJson } from "./respond";

// Of all that better-auth serves, only what is here is opened, and it is given no field that is not named here.

const MAX_BODY_BYTES = 8192;
export const OIDC_CALLBACK_PATH = `/api/auth/callback/${OIDC_PROVIDER}`;

const credentials = z.object({
  email: storableText,
  password: z.string("Give your password."),
  rememberMe: z.boolean().optional(),
});
const invitationLink = z.looseObject({ token: z.string("The link has no token. Open it as it was sent.") });
const oidcStart = z.object({
  next: storableText.max(2000).startsWith("/", "next must be a path of this site.").default("/"),
  /** Joins the provider to the account that is signed in. */
  link: z.boolean().default(false),
});

export async function serveMethods({ signIn, journal }: Site, { request, response }: Exchange): Promise<void> {
  const caller = signIn.oidc && (await signIn.callerOf(fromNodeHeaders(request.headers)));
  const where = caller && { userId: caller.actor.id, providerId: OIDC_PROVIDER };
  const isLinked = where !== undefined && (await journal.database.prisma.account.count({ where })) > 0;
  sendJson(response, 200, { oidc: signIn.oidc?.name ?? null, isLinked });
}

export async function serveSignIn({ signIn }: Site, exchange: Exchange): Promise<void> {
  const body = parsed(credentials, await jsonOf(exchange));
  await pass(exchange, await signIn.handle(requestFor(exchange, exchange.url.pathname, body)));
}

export async function serveSignOut({ signIn }: Site, exchange: Exchange): Promise<void> {
  await readBody(exchange.request, MAX_BODY_BYTES);
  await pass(exchange, await signIn.handle(requestFor(exchange, exchange.url.pathname, {})));
}

export async function serveFirstOwner({ journal }: Site, exchange: Exchange): Promise<void> {
  await createFirstOwner(journal.database, parsed(firstOwnerSchema, await jsonOf(exchange)), exchange.address);
  sendJson(exchange.response, 201, {});
}

/** What the holder of a link is invited to, and what they have to do next. */
export async function serveInvitation(site: Site, exchange: Exchange): Promise<void> {
  const { database } = site.journal;
  const { token } = parsed(invitationLink, await jsonOf(exchange));
  const { organisation, email, role, invitedBy } = await openInvitation(database, token);
  const user = await database.prisma.user.findUnique({ where: { email } });
  const caller = await site.signIn.callerOf(fromNodeHeaders(exchange.request.headers));
  const account = user ? (caller?.actor.id === user.id ? "signed_in" : "signed_out") : "none";
  sendJson(exchange.response, 200, { organisation: organisation.name, email, role, invitedBy, account });
}

export async function serveJoin(site: Site, exchange: Exchange): Promise<void> {
  const { database } = site.journal;
  const { request, response, address } = exchange;
  const body = parsed(invitationLink, await jsonOf(exchange));
  const invitation = await openInvitation(database, body.token);
  const { email, organisationId } = invitation;
  const user = await database.prisma.user.findUnique({ where: { email } });
  if (user) {
    const caller = await site.signIn.callerOf(fromNodeHeaders(request.headers));
    if (caller?.actor.id !== user.id) throw new BelayError("unauthorized", `Sign in as ${email} to accept this.`);
    await joinAs(database, invitation, user, address);
    await database.prisma.session.updateMany({ where: { id: caller.sessionId }, data: { organisationId } });
  } else await joinWithNewAccount(database, invitation, parsed(newAccountSchema, body), address);
  sendJson(response, 201, { organisationId });
}

/** Answers with the `url` of the provider's own sign-in. */
export async function serveOidcStart({ signIn, publicUrl }: Site, exchange: Exchange): Promise<void> {
  const { next, link } = parsed(oidcStart, await jsonOf(exchange));
  const oidc = oidcOf(signIn);
  const body = {
    provider: OIDC_PROVIDER,
    callbackURL: new URL(publicUrl + next).href,
    errorCallbackURL: `${publicUrl}/sign-in?next=${encodeURIComponent(next)}`,
    disableRedirect: true,
  };
  const answer = await oidc.handle(requestFor(exchange, `/api/auth/${link ? "link-social" : "sign-in/social"}`, body));
  // better-auth knows no provider whose discovery failed, and asks it again the next time.
  if (answer.status === 404) {
    throw new BelayError("setup", "The sign-in provider does not answer. Try again, or check BELAY_OIDC_ISSUER.");
  }
  await pass(exchange, answer);
}

export async function serveOidcCallback({ signIn }: Site, exchange: Exchange): Promise<void> {
  const { pathname, search } = exchange.url;
  if (search.includes("%00")) throw new BelayError("bad_input", "The provider's answer is malformed. Sign in again.");
  await pass(exchange, await oidcOf(signIn).handle(requestFor(exchange, pathname + search)));
}

function oidcOf({ oidc }: SignIn): NonNullable<SignIn["oidc"]> {
  if (oidc) return oidc;
  throw new BelayError("not_found", "Single sign-on is not set up. The operator sets BELAY_OIDC_ISSUER for it.");
}

function requestFor({ request, url, address }: Exchange, path: string, body?: object): Request {
  const headers = fromNodeHeaders(request.headers);
  headers.set(CLIENT_ADDRESS_HEADER, address ?? "");
  headers.set("content-type", "application/json");
  headers.delete("content-length");
  return new Request(url.origin + path, { method: body ? "POST" : "GET", headers, body: body && JSON.stringify(body) });
}

async function pass({ response }: Exchange, answer: Response): Promise<void> {
  response.setHeaders(answer.headers).setHeader("set-cookie", answer.headers.getSetCookie());
  response.writeHead(answer.status, { "cache-control": "no-store" }).end(await answer.text());
}

async function jsonOf({ request }: Exchange): Promise<unknown> {
  const body = await readBody(request, MAX_BODY_BYTES);
  try {
    return JSON.parse(body);
  } catch {
    throw new BelayError("bad_input", "The request's body is not JSON.");
  }
}

function parsed<Schema extends z.ZodType>(schema: Schema, body: unknown): z.output<Schema> {
  const input = schema.safeParse(body);
  if (input.success) return input.data;
  throw new BelayError("bad_input", input.error.issues.map(({ message }) => message).join(" "));
}
