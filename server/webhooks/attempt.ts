import { messageOf } from "@/server/base/errors";
import type { Database } from "@/server/database/connect";
import type { Settings } from "@/server/machine/settings";
import type { WebhookMessage } from "@/server/run/webhook-events";
import { sendEmail } from "./channels/email";
import type { Letter, Outcome } from "./channels/letter";
import { sendSigned } from "./channels/signed";
import { sendToSlack } from "./channels/slack";
import { record, type Claim } from "./claims";
import { openDestination } from "./destination";
import { ATTEMPT_TIMEOUT_MS } from "./limits";
import { pathOf } from "./notice";
import { knownPublicUrl } from "./public-url";

/** Sends a claimed delivery once, and logs what came of it. It rejects only when that cannot be stored. */
export async function attempt(settings: Settings, database: Database, claim: Claim, stop: AbortSignal): Promise<void> {
  const message = JSON.parse(claim.message) as WebhookMessage;
  const publicUrl = await knownPublicUrl(settings, database);
  const letter: Letter = {
    id: claim.id,
    message,
    url: publicUrl ? publicUrl + pathOf(message) : null,
    requireInTime() {
      if (performance.now() - claim.takenAt > ATTEMPT_TIMEOUT_MS) throw new Error("its worker was too slow to send it");
    },
    timeoutMs: ATTEMPT_TIMEOUT_MS,
    stop,
  };
  const outcome = await send(settings, claim, letter).catch((error: unknown): Outcome | "interrupted" =>
    stop.aborted ? "interrupted" : { kind: "retry", detail: messageOf(error) },
  );
  // A ping is there to show how things stand now.
  const isLastWord = message.type === "ping" && outcome !== "interrupted" && outcome.kind === "retry";
  await record(database.pool, claim, isLastWord ? { ...outcome, kind: "refused" } : outcome);
}

async function send(settings: Settings, { endpoint }: Claim, letter: Letter): Promise<Outcome> {
  const destination = await openDestination(settings, endpoint);
  switch (destination.kind) {
    case "webhook": {
      const { url, secret, oldSecret } = destination;
      return sendSigned(settings, url, oldSecret && endpoint.oldSecretSigns ? [secret, oldSecret] : [secret], letter);
    }
    case "slack":
      return sendToSlack(settings, destination.url, letter);
    case "email":
      return sendEmail(settings, destination.recipients, letter);
  }
}
