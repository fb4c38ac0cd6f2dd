import { setTimeout as pause } from "node:timers/promises";
import { readHasCap } from "@/server/journal/caps";
import type { Journal } from "@/server/journal/journal";
import { bookUnderCaps } from "@/server/journal/spend-outside-runs";
import { quoteFor, reservationWithin, type LastExchange } from "@/server/models/allowance";
import type { Model, ModelRequest, ModelResult } from "@/server/models/model";
import { formatUsd } from "@/server/receipt/figures";
import { unpricedUnderCap } from "@/server/receipt/spend-sentences";
import type { Reservation } from "@/server/run/spend";
import type { Cost } from "@/server/run/state";
import type { ModelReply } from "@/server/run/values";

const MAX_RETRIES = 2;
const FIRST_BACK_OFF_MS = 1000;
/** A person is waiting. */
const MAX_BACK_OFF_MS = 10_000;

/** Why there is no reply. `isSetup`: it is for the operator to mend. */
export interface NoReply {
  cause: string;
  isSetup: boolean;
}

interface Terms {
  journal: Journal;
  projectId: string;
  model: Model;
  limitUsd: number;
}

/** Pays for one draft's requests, within its own limit and the project's caps. */
export class Purse {
  readonly cost: Cost = { usd: 0, inputTokens: 0, outputTokens: 0, estimated: false };
  readonly #terms: Terms;
  #last: LastExchange | undefined;

  constructor(terms: Terms) {
    this.#terms = terms;
  }

  async ask(request: ModelRequest, signal: AbortSignal): Promise<ModelReply | NoReply> {
    for (let retries = 0; ; retries++) {
      const result = await this.#pay(request, signal);
      if ("cause" in result) return result;
      if (result.ok) return result.reply;
      const { message, retryable, retryAfterMs = FIRST_BACK_OFF_MS * 2 ** retries } = result.failure;
      if (!retryable || retries >= MAX_RETRIES) return { cause: `The model failed. ${message}`, isSetup: true };
      await pause(Math.min(retryAfterMs, MAX_BACK_OFF_MS), undefined, { signal });
    }
  }

  async #pay(request: ModelRequest, signal: AbortSignal): Promise<ModelResult | NoReply> {
    const { journal, projectId, model, limitUsd } = this.#terms;
    const { tariff } = model;
    signal.throwIfAborted();
    if (!tariff?.price) {
      const isBarred = tariff && (await readHasCap(journal.database.prisma, projectId));
      if (isBarred) return { cause: unpricedUnderCap(tariff.model), isSetup: false };
      return this.#count(await model.reply(request, signal), undefined);
    }

    const quote = quoteFor(tariff, tariff.price, request, this.#last);
    const leftUsd = limitUsd - (this.cost.usd ?? 0) - (this.cost.possibleUsd ?? 0);
    if (!reservationWithin(quote, leftUsd)) {
      const cause = `The next request could take it over its limit of ${formatUsd(limitUsd)}. Raise that with --usd.`;
      return { cause, isSetup: false };
    }
    const isFree = quote.inputUsd === 0 && quote.usdPerOutputToken === 0;
    const booking = await bookUnderCaps(journal, projectId, (usd) =>
      reservationWithin(quote, isFree ? 0 : Math.min(usd, leftUsd)),
    );
    if (!booking) {
      return {
        cause: 'The project\'s cap has no room for a request. Raise it with "belay project limits".',
        isSetup: false,
      };
    }
    const { held } = booking;
    // Until a reply settles it, all that was held may have been spent.
    const unsettled = this.cost.possibleUsd;
    this.cost.possibleUsd = (unsettled ?? 0) + held.usd;
    const result = await model.reply({ ...request, maxOutputTokens: held.outputTokens }, signal);
    if (result.ok || !result.mayBeBilled) {
      this.cost.possibleUsd = unsettled;
      await booking.settle(result.ok ? (result.reply.usage.usd ?? held.usd) : 0);
    }
    return this.#count(result, held);
  }

  #count(result: ModelResult, reservation: Reservation | undefined): ModelResult {
    if (!result.ok) return result;
    const { cost } = this;
    const { usd, inputTokens, outputTokens, estimated } = result.reply.usage;
    cost.usd = cost.usd === null || usd === null ? null : cost.usd + usd;
    cost.inputTokens += inputTokens;
    cost.outputTokens += outputTokens;
    cost.estimated ||= estimated;
    this.#last = { reply: result.reply, reservation };
    return result;
  }
}
