import { Webhook } from "standardwebhooks";
import type { Settings } from "@/server/machine/settings";
import type { Letter, Outcome } from "./letter";
import { post } from "./post";

/** A Standard Webhooks message, with one signature for each secret. */
export function sendSigned(settings: Settings, url: string, secrets: string[], letter: Letter): Promise<Outcome> {
  const { type, timestamp, data } = letter.message;
  const body = JSON.stringify({ type, timestamp, data: { ...data, url: letter.url } });
  const now = new Date();
  const headers = {
    "webhook-id": letter.id,
    "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
    "webhook-signature": secrets.map((secret) => new Webhook(secret).sign(letter.id, now, body)).join(" "),
  };
  return post(settings, letter, { url, body, headers });
}
