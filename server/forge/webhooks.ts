import { ZodError } from "zod";
import { sha256 } from "@/server/base/digest";
import { BelayError } from "@/server/base/errors";
import { FORGE_TITLES, type ForgeKind } from "@/server/project/forges";
import type { ForgeEvent, WebhookDialect, WebhookRequest } from "./events";
import { GITEA_WEBHOOKS } from "./gitea/webhooks";
import { GITHUB_WEBHOOKS } from "./github/webhooks";
import { GITLAB_WEBHOOKS } from "./gitlab/webhooks";

const DIALECTS: Record<ForgeKind, WebhookDialect> = {
  gitea: GITEA_WEBHOOKS,
  github: GITHUB_WEBHOOKS,
  gitlab: GITLAB_WEBHOOKS,
};

export function verifySignature(kind: ForgeKind, request: WebhookRequest, secret: string): boolean {
  return secret !== "" && DIALECTS[kind].isSigned(headerOf(request), request.body, secret);
}

/** Undefined for an event that Belay has no use for, such as a ping. A body that the forge would not send is `bad_input`. */
export function parseEvent(kind: ForgeKind, request: WebhookRequest): ForgeEvent | undefined {
  try {
    const event = DIALECTS[kind].read(headerOf(request), payloadOf(request));
    return event && { ...event, deliveryId: sha256(request.body) };
  } catch (error) {
    if (error instanceof SyntaxError) {
      throw new BelayError("bad_input", "The body is not JSON. Set the webhook's content type to application/json.");
    }
    if (!(error instanceof ZodError)) throw error;
    const field = error.issues[0]?.path.join(".") || "the body";
    throw new BelayError("bad_input", `This is not what ${FORGE_TITLES[kind]} sends: ${field} is missing or wrong.`);
  }
}

function headerOf({ headers }: WebhookRequest): (name: string) => string {
  return (name) => [headers[name] ?? []].flat().join(", ");
}

/** A webhook that is made by hand on GitHub sends a form unless told otherwise. */
function payloadOf({ body }: WebhookRequest): unknown {
  const text = new TextDecoder().decode(body);
  return JSON.parse(text.startsWith("payload=") ? (new URLSearchParams(text).get("payload") ?? "") : text);
}
