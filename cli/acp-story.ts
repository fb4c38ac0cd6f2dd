import { oneLine } from "@/server/base/visible";
import type { EventOf } from "@/server/run/events";
import type { Words } from "./line";

const TEXT_CHARACTERS = 300;

export function acpWords(
  event: EventOf<"agent.installing" | "agent.prompted" | "agent.acted" | "call.granted">,
): Words {
  switch (event.type) {
    case "agent.installing":
      return [["quiet", `Installing ${event.program}, for this run and later ones`]];
    case "agent.prompted":
      return [["quiet", `Told the agent: ${oneLine(event.text, TEXT_CHARACTERS)}`]];
    case "agent.acted":
      return event.heldBy ? [["warn", `The agent did not ask, so "${event.heldBy}" did not hold this call:`]] : [];
    case "call.granted":
      return [];
  }
}
