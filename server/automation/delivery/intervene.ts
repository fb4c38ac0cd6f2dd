import { BelayError } from "@/server/base/errors";
import { audited } from "@/server/database/audit";
import type { Journal } from "@/server/journal/journal";
import { receiptDeliveryOf } from "@/server/receipt/deliveries";
import type { Delivery } from "@/server/run/delivery";
import type { Actor } from "@/server/run/records";
import { findDelivery, interject, wake, type Row } from "./rows";

/** For one that needs a person, it starts again from the verified result, with all its rounds. Any other only looks again. */
export async function retryDelivery(journal: Journal, id: string, by: Actor): Promise<Row> {
  const row = await interject(journal, id, (delivery) =>
    underWay(id, delivery).blocked === undefined ? undefined : { kind: "retried", by },
  );
  await audited(journal.database, { target: id }, (tx) => wake(tx, [row.id]));
  return findDelivery(journal, id);
}

/** A worker then closes its pull request. One that was merged just before stays merged. */
export function abandonDelivery(journal: Journal, id: string, by: Actor, reason: string | undefined): Promise<Row> {
  return interject(journal, id, (delivery) =>
    underWay(id, delivery).abandoned ? undefined : { kind: "abandoned", by, reason },
  );
}

function underWay(id: string, delivery: Delivery | undefined): Delivery {
  if (!delivery) throw new BelayError("conflict", `No worker has begun ${id} yet. Try again in a moment.`);
  if (!delivery.end) return delivery;
  throw new BelayError("conflict", `${id} has ended, so nothing changed. ${receiptDeliveryOf(delivery).detail}`);
}
