import { betterAuth } from "better-auth";
import { prismaAdapter } from "better-auth/adapters/prisma";
import { roleIn } from "@/server/base/roles";
import type { Database } from "@/server/database/connect";
import type { Caller } from "./caller";
import { newSecret } from "./tokens";

const COOKIE_KEY_SETTING = "cookie_key";
const SIGN_INS_PER_MINUTE = 20;

/** The server sets this from the socket, because a client can write any other header. */
export const CLIENT_ADDRESS_HEADER = "x-belay-client-address";

export interface SignIn {
  /** Answers `/api/auth/sign-in/email` and `/api/auth/sign-out`. */
  handle(request: Request): Promise<Response>;
  callerOf(headers: Headers): Promise<Caller | undefined>;
}

export async function openSignIn({ prisma }: Database, publicUrl: string): Promise<SignIn> {
  await prisma.setting.createMany({ data: { name: COOKIE_KEY_SETTING, value: newSecret() }, skipDuplicates: true });
  const { value: secret } = await prisma.setting.findUniqueOrThrow({ where: { name: COOKIE_KEY_SETTING } });
  const auth = betterAuth({
    secret,
    baseURL: publicUrl,
    database: prismaAdapter(prisma, { provider: "postgresql" }),
    emailAndPassword: { enabled: true, disableSignUp: true },
    // The server has already refused every cross-site request, under whichever name it was reached.
    trustedOrigins: (request) => [request?.headers.get("origin")],
    rateLimit: { enabled: true, customRules: { "/sign-in/email": { window: 60, max: SIGN_INS_PER_MINUTE } } },
    advanced: {
      cookiePrefix: "belay",
      useSecureCookies: publicUrl.startsWith("https:"),
      ipAddress: { ipAddressHeaders: [CLIENT_ADDRESS_HEADER] },
    },
    telemetry: { enabled: false },
    logger: { disabled: true },
  });
  return {
    handle: (request) => auth.handler(request),
    async callerOf(headers) {
      const session = await auth.api.getSession({ headers });
      const member = session && (await prisma.member.findFirst({ where: { userId: session.user.id } }));
      if (!member) return undefined;
      return {
        organisationId: member.organisationId,
        actor: { kind: "person", id: member.userId, name: session.user.name },
        role: roleIn(member),
      };
    },
  };
}
