import { Ban, Cpu, TriangleAlert, Wallet } from "lucide-react";
import type { ReactNode } from "react";
import { Disclosure } from "@/components/ui/disclosure";
import { Code, Prose } from "@/components/ui/text";
import { oneLine } from "@/server/base/visible";
import { describeLowering, describeMetering } from "@/server/receipt/proxy";
import { gistOf, writtenCalls } from "@/server/run/calls";
import type { EventOf } from "@/server/run/events";
import type { ReplyPart } from "@/server/run/values";
import { Step, Titled } from "./step";

const GIST_CHARACTERS = 300;

type ProxyEvent = EventOf<"proxy.requested" | "proxy.replied" | "proxy.failed" | "proxy.refused">;

/** A request of an outside agent to its model. */
export function ProxyStep({ event }: { event: ProxyEvent }): ReactNode {
  switch (event.type) {
    case "proxy.requested":
      return (
        <Step icon={Wallet}>
          <Titled title={describeLowering(event.loweredTo ?? 0)} />
        </Step>
      );
    case "proxy.replied":
      return <ReplyStep event={event} />;
    case "proxy.failed":
      return (
        <Step icon={TriangleAlert} tone="warn">
          <Titled
            title={`The model request failed${event.mayBeBilled ? ", and may have been billed" : ""}`}
            text={event.failure.message}
          />
        </Step>
      );
    case "proxy.refused":
      return (
        <Step icon={Ban} tone="warn">
          <Titled title="Belay refused a request to the model" text={event.reason} />
        </Step>
      );
  }
}

/** Folded, because most agents tell what their model said themselves. */
function ReplyStep({ event }: { event: EventOf<"proxy.replied"> }): ReactNode {
  const { model, reply, broken } = event;
  const tools = new Set(writtenCalls(reply).map(({ name }) => name));
  const summary = (
    <span className="flex min-w-0 flex-wrap items-baseline gap-x-3 text-muted">
      <span className="min-w-0 wrap-anywhere">
        {oneLine(model)} {tools.size > 0 ? `asked for ${oneLine([...tools].join(", "), GIST_CHARACTERS)}` : "replied"}
      </span>
      <span className="text-xs">{describeMetering(event)}</span>
    </span>
  );
  return (
    <Step icon={Cpu} tone={broken ? "warn" : "neutral"}>
      <div className="panel border-dashed">
        <Disclosure summary={summary}>
          <div className="grid grid-cols-1 gap-2 px-3 py-2 text-sm">
            {reply.parts.map((part, index) => (
              <Part key={index} part={part} />
            ))}
            {reply.parts.length === 0 && <p className="text-muted">The reply was empty.</p>}
          </div>
        </Disclosure>
      </div>
      {broken && <Prose text={broken} className="text-sm text-warn" />}
    </Step>
  );
}

function Part({ part }: { part: ReplyPart }): ReactNode {
  if (part.type !== "call") return <Prose text={part.text} className={part.type === "reasoning" ? "text-muted" : ""} />;
  const gist = typeof part.args === "string" ? part.args : gistOf(part.name, part.args);
  return <Code text={oneLine(`${part.name} ${gist}`, GIST_CHARACTERS)} />;
}
