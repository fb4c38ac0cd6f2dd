import type { BetterAuthOptions } from "better-auth";
import { prismaAdapter } from "better-auth/adapters/prisma";
import { betterAuth } from "better-auth/minimal";
import { newId } from "@/server/base/ids";
import { roleIn } from "@/server/base/roles";
import { acting, audit } from "@/server/database/audit";
import type { Database } from "@/server/database/connect";
import { actorOf } from "./accounts";
import type { Caller } from "./caller";
import { invitationsTo, joinAs } from "./invitations";
import { oidcOptions, type OidcSettings } from "./oidc";
import { newSecret } from "./tokens";

const SIGN_IN_DAYS = 7;
const COOKIE_KEY_SETTING = "cookie_key";

/** The server sets this from the socket, because a client can write any other header. */
export const CLIENT_ADDRESS_HEADER = "x-belay-client-address";

type Handler = (request: Request) => Promise<Response>;

export interface SignIn {
  /** Answers `/api/auth/sign-in/email` and `/api/auth/sign-out`. */
  handle: Handler;
  oidc: { name: string; handle: Handler } | undefined;
  callerOf(headers: Headers): Promise<Caller | undefined>;
}

export async function openSignIn(database: Database, publicUrl: string, oidc?: OidcSettings): Promise<SignIn> {
  const { prisma } = database;
  await prisma.setting.createMany({ data: { name: COOKIE_KEY_SETTING, value: newSecret() }, skipDuplicates: true });
  const { value: secret } = await prisma.setting.findUniqueOrThrow({ where: { name: COOKIE_KEY_SETTING } });
  const open = (method: string, own: BetterAuthOptions): ReturnType<typeof betterAuth<BetterAuthOptions>> =>
    betterAuth<BetterAuthOptions>({
      ...own,
      secret,
      session: { expiresIn: SIGN_IN_DAYS * 86_400 },
      baseURL: publicUrl,
      database: prismaAdapter(prisma, { provider: "postgresql" }),
      databaseHooks: {
        ...own.databaseHooks,
        session: { create: { after: (session) => arrive(database, session, method) } },
      },
      // The gate has already refused every cross-site request, under whichever name it was reached, and limits the rate.
      trustedOrigins: (request) => [request?.headers.get("origin")],
      rateLimit: { enabled: false },
      advanced: {
        cookiePrefix: "belay",
        useSecureCookies: publicUrl.startsWith("https:"),
        ipAddress: { ipAddressHeaders: [CLIENT_ADDRESS_HEADER] },
        database: { generateId: ({ model }) => newId(model === "user" ? "usr" : model.slice(0, 3)) },
      },
      telemetry: { enabled: false },
      logger: { disabled: true },
    });

  const auth = open("password", { emailAndPassword: { enabled: true, disableSignUp: true } });
  // Apart and on first use, because it begins by asking the provider, and one that is down must hold up nobody else.
  let provider: typeof auth | undefined;
  return {
    handle: (request) => auth.handler(request),
    oidc: oidc && {
      name: oidc.name,
      handle: (request) => (provider ??= open("oidc", oidcOptions(database, oidc))).handler(request),
    },
    async callerOf(headers) {
      const found = await auth.api.getSession({ headers });
      const member = found && (await membershipOf(database, found.session.id));
      if (!member) return undefined;
      const { organisationId } = member;
      return { organisationId, actor: actorOf(found.user), role: roleIn(member), sessionId: found.session.id };
    },
  };
}

/** In the organisation that the session was switched to, or else in the one that its person joined first. */
async function membershipOf(
  { pool }: Database,
  sessionId: string,
): Promise<{ organisationId: string; role: string } | undefined> {
  const { rows } = await pool.query<{ organisationId: string; role: string }>({
    name: "session-membership",
    text: `SELECT members.organisation_id AS "organisationId", role FROM sessions JOIN members USING (user_id)
           WHERE sessions.id = $1 ORDER BY members.organisation_id = sessions.organisation_id DESC, number LIMIT 1`,
    values: [sessionId],
  });
  return rows[0];
}

/** A provider's word on an address stands in for the link of a first invitation. */
async function arrive(
  database: Database,
  { userId, ipAddress }: { userId: string; ipAddress?: string | null | undefined },
  method: string,
): Promise<void> {
  const { prisma, pool } = database;
  const address = ipAddress || undefined;
  const user = await prisma.user.findUniqueOrThrow({ where: { id: userId }, include: { memberships: true } });
  if (user.emailVerified && user.memberships.length === 0) {
    for (const invitation of await invitationsTo(database, user.email))
      await joinAs(database, invitation, user, address);
  }
  for (const { organisationId } of await prisma.member.findMany({ where: { userId } })) {
    const signingIn = acting(database, { name: "members.signIn", organisationId, actor: actorOf(user), address });
    await audit(signingIn, pool, { method });
  }
}
