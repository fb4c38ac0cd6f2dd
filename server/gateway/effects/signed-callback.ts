import { Webhook, WebhookVerificationError } from "standardwebhooks";
import type { Behaviour } from "@/server/contract/tools";
import type { Effect } from "@/server/run/effects";
import type { Vault } from "@/server/secrets/vault";
import { testCondition, type Tested } from "../outside/conditions";
import type { Finding } from "../outside/read-back";
import { readReply } from "../outside/reply";

export interface Callback {
  headers: Record<string, string>;
  body: string;
}

const KEYS = /eff_[0-9a-f]{32}/g;

/** By Standard Webhooks, whose timestamp may be five minutes off. Throws when a `whsec_` secret is not base64. */
export function isSigned({ headers, body }: Callback, secret: string): boolean {
  const webhook = secret.startsWith("whsec_")
    ? new Webhook(secret)
    : new Webhook(Buffer.from(secret), { format: "raw" });
  try {
    webhook.verify(body, headers, { jsonParse: false });
    return true;
  } catch (error) {
    if (error instanceof WebhookVerificationError) return false;
    throw error;
  }
}

/** The signature does not cover the URL, so what it does cover must name this effect and no other. */
export function isAbout({ headers, body }: Callback, effectId: string): boolean {
  const keys = headers["webhook-id"]?.match(KEYS) ?? body.match(KEYS);
  return keys !== null && keys.every((key) => key === effectId);
}

/** What a genuine callback shows by the tool's `until` and `failed`. With neither, its coming is the confirmation. */
export async function findingIn(
  { body }: Callback,
  { until, failed }: NonNullable<Behaviour["confirm"]>,
  { args, result, id: key }: Effect,
  vault: Vault,
): Promise<Finding> {
  // Read as a poll's reply is, so that one condition serves both.
  const reply = readReply({ url: "", status: 200, headers: {}, body: Buffer.from(body), truncated: false }, vault);
  const test = (condition: string | undefined): Promise<Tested> | undefined =>
    condition === undefined ? undefined : testCondition(condition, { ...reply, args, result, key });
  const [success, failure] = await Promise.all([test(until), test(failed)]);
  if (failure?.holds && success?.holds)
    return { answer: "open", detail: "The callback shows both success and failure." };
  if (failure?.holds) return { answer: "no", detail: `A signed callback shows that it failed: ${failed}.` };
  const error = (success ?? failure)?.error;
  if (error) return { answer: "open", detail: `The callback could not be checked. ${error}.` };
  if (success && !success.holds) return { answer: "open", detail: `The callback does not show ${until} yet.` };
  return { answer: "yes", detail: until ? `A signed callback shows ${until}.` : "A signed callback confirmed it." };
}
