import { plainOutput } from "@/server/base/plain-output";
import { oneLine } from "@/server/base/visible";
import type { EventOf } from "@/server/run/events";
import type { Words } from "./line";

const LINES_PER_EVENT = 40;
const LINE_CHARACTERS = 300;

/** What an outside agent did, in words. */
export function agentWords(
  event: EventOf<"agent.started" | "agent.invited" | "agent.said" | "agent.called" | "agent.failed">,
): Words {
  switch (event.type) {
    case "agent.started":
      return [["quiet", `${event.resumed ? "Resumed" : "Started"} ${oneLine(event.program, LINE_CHARACTERS)}`]];
    case "agent.said": {
      if (event.channel === "thought") return [];
      const lines = plainOutput(event.text)
        .split("\n")
        .filter((line) => line.trim() !== "");
      const tone = event.channel === "stderr" ? "quiet" : "plain";
      const shown: Words = lines.slice(0, LINES_PER_EVENT).map((line) => [tone, oneLine(line, LINE_CHARACTERS)]);
      const more = lines.length - shown.length;
      return more > 0 ? [...shown, ["quiet", `… and ${more} more lines, which "belay trace --json" shows`]] : shown;
    }
    case "agent.invited":
      return [["quiet", `${event.by.name} made a token for the remote agent`]];
    case "agent.called":
      return [];
    case "agent.failed":
      return [["bad", event.stop.detail]];
  }
}
