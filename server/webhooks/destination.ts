import { randomBytes } from "node:crypto";
import { BelayError } from "@/server/base/errors";
import type { WebhookEndpoint } from "@/server/database/generated/client";
import type { Settings } from "@/server/machine/settings";
import { outside } from "@/server/outbound/way";
import type { EndpointKind } from "@/server/run/webhook-events";
import { existingKey, existingOrNewKey, keySourceOf } from "@/server/secrets/key";
import { seal, unseal, whyUnreadable } from "@/server/secrets/seal";
import { mailServerOf } from "./mail-server";

const SECRET_BYTES = 32;

/** Where an endpoint's messages go. It is stored sealed, because a URL is often a secret by itself. */
export type Destination =
  | { kind: "webhook"; url: string; secret: string; oldSecret?: string | undefined }
  | { kind: "slack"; url: string }
  | { kind: "email"; recipients: string[] };

export interface WrittenDestination {
  url?: string | undefined;
  recipients?: string[] | undefined;
}

type Owner = Pick<WebhookEndpoint, "id" | "organisationId">;

export function newSigningSecret(): string {
  return `whsec_${randomBytes(SECRET_BYTES).toString("base64")}`;
}

/** Refuses what could never be delivered to. Each attempt checks the address again. */
export async function newDestination(
  settings: Settings,
  kind: EndpointKind,
  { url, recipients }: WrittenDestination,
): Promise<Destination> {
  if (kind === "email") {
    if (!recipients || url !== undefined) throw refusal("An email endpoint takes recipients, and no url.");
    const server = mailServerOf(settings);
    if (!server.ok) throw new BelayError("conflict", server.problem);
    return { kind, recipients: [...new Set(recipients)] };
  }
  if (url === undefined || recipients) throw refusal(`A ${kind} endpoint takes a url, and no recipients.`);
  const parsed = URL.parse(url);
  if (!parsed || !["http:", "https:"].includes(parsed.protocol)) {
    throw refusal("url: must be an address that starts with https:// or http://.");
  }
  if (parsed.username || parsed.password) {
    throw refusal("url: must hold no user or password. Put a token in its path or query, which are kept secret.");
  }
  const passage = await outside(settings)(parsed);
  if (passage.kind === "refused") throw refusal(`url: ${passage.reason}.`);
  return kind === "slack" ? { kind, url: parsed.href } : { kind, url: parsed.href, secret: newSigningSecret() };
}

/** The part that may be shown. */
export function addressOf(destination: Destination): string {
  if (destination.kind === "email") return destination.recipients.join(", ");
  const { origin, pathname, search } = new URL(destination.url);
  return pathname + search === "/" ? origin : `${origin}/…`;
}

export async function sealDestination(settings: Settings, owner: Owner, destination: Destination): Promise<string> {
  return seal(await existingOrNewKey(settings), JSON.stringify(destination), contextOf(owner));
}

export async function openDestination(settings: Settings, endpoint: Owner & { sealed: string }): Promise<Destination> {
  const unsealed = unseal(await existingKey(settings), endpoint.sealed, contextOf(endpoint));
  if (unsealed.ok) return JSON.parse(unsealed.value) as Destination;
  const why = whyUnreadable(`The address of ${endpoint.id}`, unsealed, keySourceOf(settings));
  throw new BelayError("setup", `${why} To start afresh, remove the endpoint and add it again.`);
}

function contextOf({ organisationId, id }: Owner): unknown[] {
  return ["webhook", organisationId, id];
}

function refusal(message: string): BelayError {
  return new BelayError("bad_input", message);
}
