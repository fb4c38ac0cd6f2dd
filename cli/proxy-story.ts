import { describeLowering, describeMetering } from "@/server/receipt/proxy";
import { writtenCalls } from "@/server/run/calls";
import type { EventOf } from "@/server/run/events";
import type { Words } from "./line";

/** An outside agent's requests to its model, in words. The agent itself tells what the model said. */
export function proxyWords(
  event: EventOf<"proxy.requested" | "proxy.replied" | "proxy.failed" | "proxy.refused">,
): Words {
  switch (event.type) {
    case "proxy.requested":
      return event.loweredTo === undefined ? [] : [["quiet", describeLowering(event.loweredTo)]];
    case "proxy.replied": {
      const tools = new Set(writtenCalls(event.reply).map(({ name }) => name));
      const did = tools.size > 0 ? `asked for ${[...tools].join(", ")}` : "replied";
      const line: Words[number] = ["quiet", `${event.model} ${did}: ${describeMetering(event)}`];
      return event.broken ? [line, ["warn", event.broken]] : [line];
    }
    case "proxy.failed":
      return [["warn", `${event.failure.message}${event.mayBeBilled ? " It may have been billed." : ""}`]];
    case "proxy.refused":
      return [["warn", `Refused a request to the model. ${event.reason}`]];
  }
}
