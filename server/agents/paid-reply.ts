import { BelayError } from "@/server/base/errors";
import { hasCap, holdUnderCaps } from "@/server/journal/caps";
import type { Journal } from "@/server/journal/journal";
import type { Recorder } from "@/server/journal/lease";
import { quoteFor, reservationWithin, type LastExchange } from "@/server/models/allowance";
import type { Model, ModelRequest, ModelResult, Tariff } from "@/server/models/model";
import { unpricedUnderCap } from "@/server/receipt/spend-sentences";
import { remainingUsd } from "@/server/run/fold-spend";
import type { Reservation } from "@/server/run/spend";

interface Payer {
  recorder: Recorder;
  journal: Journal;
}

/** Why a request was not sent. For `cap`, the journal already says that the run waits. */
export type Unaffordable = "usd" | "cap";

export type PaidResult = ModelResult & { durationMs: number; reservation: Reservation | undefined };

/**
 * The one way to ask a model. It commits what is recorded, together with a reservation of the most that the request
 * can cost. The caller records the reply, which settles the reservation.
 */
export async function paidReply(
  payer: Payer,
  model: Model,
  { request, last }: { request: ModelRequest; last: LastExchange | undefined },
  signal: AbortSignal,
): Promise<PaidResult | Unaffordable> {
  const { recorder } = payer;
  const reservation = model.tariff && (await reserve(payer, model.tariff, request, last));
  if (typeof reservation === "string") return reservation;
  if (reservation) recorder.record({ type: "spend.reserved", ...reservation });
  await recorder.commit();
  if (reservation && signal.aborted) recorder.record({ type: "spend.released", mayBeBilled: false });
  signal.throwIfAborted();

  const began = performance.now();
  const limited = reservation ? { ...request, maxOutputTokens: reservation.outputTokens } : request;
  const result = await model.reply(limited, signal);
  if (reservation && !result.ok) recorder.record({ type: "spend.released", mayBeBilled: result.mayBeBilled ?? false });
  return { ...result, durationMs: Math.round(performance.now() - began), reservation };
}

async function reserve(
  { recorder, journal }: Payer,
  tariff: Tariff,
  request: ModelRequest,
  last: LastExchange | undefined,
): Promise<Reservation | Unaffordable | undefined> {
  const isCapped = await hasCap(journal, recorder.run.projectId);
  if (!tariff.price) {
    // The cap was set after the run began.
    if (isCapped) throw new BelayError("setup", unpricedUnderCap(tariff.model));
    return undefined;
  }
  const quote = quoteFor(tariff, tariff.price, request, last);
  if (quote.inputUsd === 0 && quote.usdPerOutputToken === 0) return undefined;
  const budgetUsd = remainingUsd(recorder.run);
  const reservation = reservationWithin(quote, budgetUsd);
  if (!reservation || !isCapped) return reservation ?? "usd";

  const outcome = await holdUnderCaps(journal, recorder, (usd) => reservationWithin(quote, Math.min(usd, budgetUsd)));
  if ("held" in outcome) return outcome.held;
  recorder.record({ type: "spend.capped", cap: outcome.cap });
  return "cap";
}
