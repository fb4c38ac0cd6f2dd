import { sha256 } from "@/server/base/digest";
import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import type { Database } from "@/server/database/connect";
import type { Settings } from "@/server/machine/settings";
import { addFiring, withoutSecrets } from "./firings";
import { MAX_PAYLOAD_DEPTH } from "./limits";
import { isSignedWith, secretsOf } from "./signing";
import { lockTrigger } from "./store";

export interface Posted {
  /** Names are in lower case. */
  headers: Record<string, string>;
  body: Uint8Array;
}

/** The firings that a request made, or had made when it first came. */
export interface Received {
  firings: { id: string; isNew: boolean }[];
}

/** One answer for every cause, so that a stranger learns nothing about what exists. */
export function notGenuine(): BelayError {
  return new BelayError("unauthorized", "Nothing takes this request. Check its address, signature and timestamp.");
}

/** Resolves once the firing is committed. */
export async function receiveWebhook(
  settings: Settings,
  database: Database,
  triggerId: string,
  { headers, body }: Posted,
): Promise<Received> {
  const trigger = await database.prisma.trigger.findUnique({ where: { id: triggerId } });
  const secrets = trigger ? await secretsOf(settings, trigger) : [];
  if (!trigger || !secrets.some((secret) => isSignedWith(secret, headers, body))) throw notGenuine();

  // The signature covers the id, and a sender keeps it when it tries again.
  const id = headers["webhook-id"] ?? "";
  const store = { settings, database, projectId: trigger.projectId };
  const [event, shownId] = await withoutSecrets(store, [payloadOf(body), id] as const);
  const facts = { kind: "webhook", cause: `the message ${oneLine(shownId, 80)}` } as const;
  const firing = await database.prisma.$transaction(async (tx) => {
    const current = await lockTrigger(tx, triggerId);
    if (!current?.sealed) throw notGenuine();
    return addFiring(tx, current, { key: `webhook ${sha256(id)}`, facts, event });
  });
  return { firings: [firing] };
}

function payloadOf(body: Uint8Array): unknown {
  let payload: unknown;
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(body);
    payload = text.trim() === "" ? {} : JSON.parse(text);
  } catch {
    throw new BelayError("bad_input", "The body is not JSON in UTF-8. Send a JSON object, or no body.");
  }
  let level = [payload];
  for (let depth = 0; level.length > 0; depth++) {
    if (depth > MAX_PAYLOAD_DEPTH) {
      throw new BelayError("bad_input", `The body is nested more than ${MAX_PAYLOAD_DEPTH} levels deep.`);
    }
    level = level.flatMap((each) => (typeof each === "object" && each !== null ? Object.values(each) : []));
  }
  return payload;
}
