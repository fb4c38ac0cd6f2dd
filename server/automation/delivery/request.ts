import { BelayError } from "@/server/base/errors";
import { newId } from "@/server/base/ids";
import type { Deliver } from "@/server/contract/deliver";
import type { Prisma } from "@/server/database/generated/client";
import type { Journal } from "@/server/journal/journal";
import { requireUnpruned } from "@/server/journal/pruned";
import { UNDER_WAY } from "@/server/run/delivery";
import { REVIEW_WORDS } from "@/server/run/follow-up";
import type { Actor } from "@/server/run/records";
import type { RunState } from "@/server/run/state";
import { abandonDelivery } from "./intervene";
import { createDelivery, deliveryIn, type Row } from "./rows";

const MAX_DELIVERIES_OF_A_RUN = 20;

/** Queues the delivery of a finished run's result, whatever its verdict. A worker sends it. */
export async function requestDelivery(journal: Journal, run: RunState, terms: Deliver, by: Actor): Promise<Row> {
  const { runId, organisationId, projectId } = run;
  const refusal = refusalOf(run);
  if (refusal) throw new BelayError("conflict", `${runId} ${refusal}`);
  // The contract's own would wait for a better verdict, and has sent nothing.
  const waiting = twinAmong(
    await journal.database.prisma.delivery.findMany({ where: { runId, state: "waiting" } }),
    run,
    terms,
  );
  if (waiting) await abandonDelivery(journal, waiting.id, by, "The result is delivered as it is.");
  const ask = { kind: "result", runId, terms, asItIs: true } as const;
  const owner = { id: newId("dlv"), organisationId, projectId, runId };
  return createDelivery(journal, owner, { kind: "requested", ask, by }, (tx) => requireRoom(tx, run, terms, waiting));
}

function refusalOf({ finished, rollback, parent, attested, review }: RunState): string | undefined {
  if (!finished) return "has not finished, so it has no result to deliver yet.";
  if (rollback) return "is a rollback, and has no files to deliver.";
  if (parent) return `is a ${parent.role} of ${parent.rootId}. Deliver that run.`;
  if (attested?.forDelivery) return `only verifies ${attested.ref} again. Deliver that run.`;
  if (review && review.decision !== "accepted") {
    const instead = review.followUp ? ` Deliver its follow-up, ${review.followUp}.` : "";
    return `was ${REVIEW_WORDS[review.decision]}, so it is not delivered.${instead}`;
  }
  return finished.changes.length === 0 ? "changed no file, so there is nothing to deliver." : undefined;
}

async function requireRoom(tx: Prisma.TransactionClient, run: RunState, terms: Deliver, givenUp?: Row): Promise<void> {
  const { runId } = run;
  await requireUnpruned(tx, runId, "it can no longer be delivered");
  const rows = await tx.delivery.findMany({ where: { runs: { some: { runId } } } });
  if (rows.length >= MAX_DELIVERIES_OF_A_RUN) {
    throw new BelayError(
      "too_many",
      `${runId} has ${MAX_DELIVERIES_OF_A_RUN} deliveries, which is the most for one run.`,
    );
  }
  const twin = twinAmong(rows, run, terms);
  if (!twin || twin.id === givenUp?.id) return;
  throw new BelayError(
    "conflict",
    `${runId} already has such a delivery under way, ${twin.id}. Wait for it, or "belay delivery abandon ${twin.id}".`,
  );
}

function twinAmong(rows: Row[], { contract }: RunState, terms: Deliver): Row | undefined {
  return rows.find((row) => {
    const ask = deliveryIn(row)?.ask;
    const other = ask ? ask.kind === "result" && ask.terms : contract.deliver;
    return UNDER_WAY.some((state) => state === row.state) && other && other.to === terms.to;
  });
}
