import { EventEmitter, once } from "node:events";
import { newId } from "@/server/base/ids";
import { hasCap, holdUnderCaps } from "@/server/journal/caps";
import { reservationWithin, type Quote } from "@/server/models/allowance";
import { capSentence, unpricedUnderCap } from "@/server/receipt/spend-sentences";
import type { RunEvent } from "@/server/run/events";
import { remainingUsd } from "@/server/run/fold-spend";
import { budgetStop } from "@/server/run/stops";
import type { Desk } from "../outside/desk";
import { Refusal } from "./refusal";

/** What a request can cost. `Quote` covers the output limits that Belay may put in it. */
export interface Bid {
  model: string;
  /** Undefined when the price is unknown. */
  quote: (Quote & { untouchedUsd: number }) | undefined;
}

export interface Admission {
  requestId: string;
  loweredTo: number | undefined;
}

interface Hold {
  usd: number;
  loweredTo?: number;
}

/** Lets a request go once the run's budgets and the project's caps have room for it beside those in flight. */
export class Meter {
  readonly #desk: Desk;
  readonly #settlements = new EventEmitter().setMaxListeners(0);
  #settled = 0;

  constructor(desk: Desk) {
    this.#desk = desk;
  }

  /** Resolves once the reservation is committed. Throws a `Refusal`. */
  async admit(bid: Bid, signal: AbortSignal): Promise<Admission> {
    for (;;) {
      const settledBefore = this.#settled;
      // At a cap the run waits, and this task with it.
      const outcome = await this.#desk.inTurn(() => this.#reserve(bid, signal));
      if (outcome instanceof Refusal) throw outcome;
      if (typeof outcome === "object") return outcome;
      if (outcome === "crowded" && this.#settled === settledBefore)
        await once(this.#settlements, "settled", { signal });
    }
  }

  /** Records how an admitted request ended, which frees its reservation. */
  settle(event: Extract<RunEvent, { type: "proxy.replied" | "proxy.failed" }>): void {
    this.#desk.note(event);
    this.#settled += 1;
    this.#settlements.emit("settled");
  }

  async #reserve(bid: Bid, signal: AbortSignal): Promise<Admission | Refusal | "crowded" | "capped"> {
    const { run, supplies } = this.#desk;
    const { recorder, journal } = supplies;
    if (run.stop || signal.aborted) {
      return new Refusal("spent", run.stop?.detail ?? (run.cap ? capSentence(run.cap) : "The request was ended."));
    }
    if (run.cap) return "capped";

    const { open, hasSpareTurn } = run.proxy;
    const isAlone = open.length === 0;
    const lacking = (budget: "usd" | "turns"): Refusal | "crowded" => {
      if (!isAlone) return "crowded";
      recorder.record({ type: "budget.exhausted", budget });
      return new Refusal("spent", budgetStop(run, budget).detail);
    };
    if (run.turn - Number(hasSpareTurn) + open.length >= run.contract.budget.turns) return lacking("turns");

    const { model, quote } = bid;
    const isCapped = await hasCap(journal, run.projectId);
    if (!quote && isCapped) return new Refusal("refused", unpricedUnderCap(model));
    // A contract whose own model has no price was told at its start that the budget is not enforced.
    if (!quote && run.contract.budget.usd !== undefined && run.model?.priced !== false) {
      const advice = "Set it in BELAY_PRICES, or use another model or tier.";
      return new Refusal("refused", `The price of ${model} is unknown, so it cannot run under a usd budget. ${advice}`);
    }

    const within = (leftUsd: number): Hold | undefined => {
      if (!quote?.untouchedUsd) return { usd: 0 };
      const roomUsd = Math.min(leftUsd, remainingUsd(run));
      if (quote.untouchedUsd <= roomUsd) return { usd: quote.untouchedUsd };
      // Beside others it waits, since what they do not use may let it go untouched.
      const lowered = isAlone ? reservationWithin(quote, roomUsd) : undefined;
      return lowered && { usd: lowered.usd, loweredTo: lowered.outputTokens };
    };
    let hold = within(Infinity);
    if (!hold) return lacking("usd");
    if (isCapped && hold.usd > 0) {
      const outcome = await holdUnderCaps(journal, recorder, within);
      if ("cap" in outcome) {
        if (!isAlone) return "crowded";
        recorder.record({ type: "spend.capped", cap: outcome.cap });
        return "capped";
      }
      hold = outcome.held;
    }
    const admission = { requestId: newId("req"), loweredTo: hold.loweredTo };
    recorder.record({ type: "proxy.requested", ...admission, model, reservedUsd: hold.usd });
    return admission;
  }
}
