import { Webhook, WebhookVerificationError } from "standardwebhooks";
import { BelayError } from "@/server/base/errors";
import type { Trigger } from "@/server/database/generated/client";
import type { Settings } from "@/server/machine/settings";
import { existingKey, existingOrNewKey, keySourceOf } from "@/server/secrets/key";
import { seal, unseal, whyUnreadable } from "@/server/secrets/seal";

type Owner = Pick<Trigger, "id" | "projectId">;

/** The present one first. During a rotation, the one before follows it. */
export async function sealSecrets(settings: Settings, owner: Owner, secrets: string[]): Promise<string> {
  return seal(await existingOrNewKey(settings), JSON.stringify(secrets), contextOf(owner));
}

export async function secretsOf(settings: Settings, trigger: Trigger): Promise<string[]> {
  if (trigger.sealed === null) return [];
  const unsealed = unseal(await existingKey(settings), trigger.sealed, contextOf(trigger));
  if (!unsealed.ok) {
    const why = whyUnreadable("The trigger's secret", unsealed, keySourceOf(settings));
    throw new BelayError("setup", `${why} To start afresh, rotate it with no overlap.`);
  }
  const keepsOld = trigger.oldSecretUntil !== null && trigger.oldSecretUntil > new Date();
  return (JSON.parse(unsealed.value) as string[]).slice(0, keepsOld ? 2 : 1);
}

/** By Standard Webhooks, whose timestamp may be five minutes off. */
export function isSignedWith(secret: string, headers: Record<string, string>, body: Uint8Array): boolean {
  try {
    new Webhook(secret).verify(body, headers, { jsonParse: false });
    return true;
  } catch (error) {
    if (error instanceof WebhookVerificationError) return false;
    throw error;
  }
}

function contextOf({ projectId, id }: Owner): unknown[] {
  return ["trigger", projectId, id];
}
