import type { BetterAuthOptions } from "better-auth";
import { genericOAuth } from "better-auth/plugins/generic-oauth";
import { BelayError } from "@/server/base/errors";
import type { Database } from "@/server/database/connect";
import type { Settings } from "@/server/machine/settings";
import { storableName } from "./accounts";
import { invitationsTo } from "./invitations";

export const OIDC_PROVIDER = "oidc";

const LOOPBACK = ["127.0.0.1", "[::1]", "localhost"];
/** Addresses are compared in lower case, which turns the Kelvin sign in someone else's address into a plain "k". */
const ASCII = /^[!-~]+$/;
/** Belay never calls the provider again, so it keeps none of its tokens. */
const NO_TOKENS = { accessToken: null, refreshToken: null, idToken: null };

export interface OidcSettings {
  /** For the sign-in button. */
  name: string;
  issuer: string;
  clientId: string;
  clientSecret: string | undefined;
  /** For a provider that vouches for every address, and sends no `email_verified`. */
  trustsEmail: boolean;
}

export function oidcSettingsOf({ env }: Settings): OidcSettings | undefined {
  const value = (name: string): string | undefined => env[`BELAY_OIDC_${name}`]?.trim() || undefined;
  const [issuer, clientId] = [value("ISSUER")?.replace(/\/+$/, ""), value("CLIENT_ID")];
  if (!issuer && !clientId) return undefined;
  if (!issuer || !clientId) {
    throw new BelayError("setup", "Single sign-on needs both BELAY_OIDC_ISSUER and BELAY_OIDC_CLIENT_ID.");
  }
  const url = URL.canParse(issuer) ? new URL(issuer) : undefined;
  if (url?.protocol !== "https:" && !(url?.protocol === "http:" && LOOPBACK.includes(url.hostname))) {
    throw new BelayError("setup", "BELAY_OIDC_ISSUER must be an https address, such as https://id.example.com.");
  }
  return {
    name: value("NAME") ?? "single sign-on",
    issuer,
    clientId,
    clientSecret: value("CLIENT_SECRET"),
    trustsEmail: /^(1|true|yes)$/i.test(value("TRUST_EMAIL") ?? ""),
  };
}

/**
 * An account that has a password is joined to the provider only by its signed-in holder. Nobody has checked its
 * address, so joining by address would let whoever set that password in beside the address's real holder.
 */
export function oidcOptions(database: Database, oidc: OidcSettings): BetterAuthOptions {
  const { issuer, clientId, clientSecret, trustsEmail } = oidc;
  const provider = genericOAuth({
    config: [
      {
        providerId: OIDC_PROVIDER,
        discoveryUrl: `${issuer}/.well-known/openid-configuration`,
        clientId,
        clientSecret,
        authentication: clientSecret ? "basic" : undefined,
        scopes: ["openid", "email", "profile"],
        requireIdTokenVerification: true,
        // Another issuer may give the same subject to someone else.
        accountSubject: ({ profile }) => (profile.sub ? `${issuer} ${profile.sub}` : ""),
        mapProfileToUser: ({ name, email, emailVerified, email_verified: claim }) => ({
          name: storableName(String(name || email)),
          emailVerified: ASCII.test(String(email)) && (emailVerified || (trustsEmail && (claim ?? null) === null)),
        }),
      },
    ],
  });
  const withoutTokens = { before: async () => ({ data: NO_TOKENS }) };
  return {
    plugins: [provider],
    account: { updateAccountOnSignIn: false, accountLinking: { disableImplicitLinking: true } },
    databaseHooks: { account: { create: withoutTokens, update: withoutTokens } },
    onAPIError: { errorURL: "/sign-in" },
    user: {
      async validateUserInfo({ user, source }) {
        if (source.action !== "create-user") return undefined;
        if (!user.emailVerified) return { error: "email_not_verified" };
        const invitations = await invitationsTo(database, user.email?.toLowerCase() ?? "");
        return invitations.length > 0 ? undefined : { error: "not_invited" };
      },
    },
  };
}
