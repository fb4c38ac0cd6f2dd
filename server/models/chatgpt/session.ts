import { z } from "zod";
import type { Settings } from "@/server/machine/settings";
import { changeAccount, readAccount, type Account } from "./account";
import { ask, Denied, discover, requestGrant, tokensOf } from "./issuer";

const RENEW_BEFORE_MS = 120_000;

/** The plan's access token, renewed when it is about to expire. */
export async function planToken(settings: Settings): Promise<string> {
  const stored = readAccount(settings);
  const tokens = (isDue(stored) ? await changeAccount(settings, renewed) : stored)?.tokens;
  if (!tokens) throw new Denied("it has ended");
  return tokens.access;
}

function isDue(account: Account | undefined): boolean {
  return account?.tokens !== undefined && account.tokens.expiresAt - Date.now() < RENEW_BEFORE_MS;
}

async function renewed(account: Account | undefined): Promise<Account | undefined> {
  if (!account?.tokens || !isDue(account)) return account;
  const { refresh } = account.tokens;
  const form = { grant_type: "refresh_token", client_id: account.clientId, refresh_token: refresh };
  try {
    return { ...account, tokens: tokensOf(await requestGrant(await discover(account.issuer), form), refresh) };
  } catch (error) {
    // With the tokens gone, the next run is refused before it starts.
    if (error instanceof Denied) return { ...account, tokens: undefined };
    throw error;
  }
}

/** Forgets the tokens even when OpenAI cannot be told. */
export async function signOut(settings: Settings): Promise<"revoked" | "forgotten" | "absent"> {
  let outcome: Awaited<ReturnType<typeof signOut>> = "absent";
  await changeAccount(settings, async (account) => {
    if (!account?.tokens) return account;
    const form = { token: account.tokens.refresh, token_type_hint: "refresh_token", client_id: account.clientId };
    outcome = await discover(account.issuer)
      .then(({ revocation_endpoint }) => ask(revocation_endpoint, z.unknown(), form))
      .then(
        () => "revoked",
        () => "forgotten",
      );
    return { ...account, tokens: undefined };
  });
  return outcome;
}
