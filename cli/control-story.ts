import { oneLine } from "@/server/base/visible";
import { counted } from "@/server/receipt/figures";
import { describeRaised } from "@/server/run/control";
import type { ControlEvent } from "@/server/run/fold-control";
import { pauseWords } from "@/server/run/holds";

const TEXT_CHARACTERS = 300;

/** What a person did to a run, or what a fork learnt of its ancestors, in one line. */
export function controlWords(event: ControlEvent): string {
  switch (event.type) {
    case "run.paused":
      return `${pauseWords(event)}${event.reason ? `: ${event.reason}` : ""}`;
    case "run.resumed":
      return pauseWords(event);
    case "message.sent":
      return `${event.by.name} says: ${oneLine(event.text, TEXT_CHARACTERS)}`;
    case "budget.raised":
      return `${event.by.name} raised ${describeRaised(event.budget)}`;
    case "effects.inherited":
      return `Inherits ${counted(event.effects.length, "effect")}, not to be sent again`;
    case "effect.reused":
      return `Not sent again: it is the same call as ${event.effectId}`;
  }
}
