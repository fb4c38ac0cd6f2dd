import { CircleStop, Plug, Scale } from "lucide-react";
import type { ReactNode } from "react";
import { EFFECT } from "@/components/effects/standings";
import { oneLine } from "@/server/base/visible";
import { counted } from "@/server/receipt/figures";
import { listed } from "@/server/receipt/not-verified";
import { standingOf } from "@/server/run/effects";
import type { EventOf } from "@/server/run/events";
import type { RunState } from "@/server/run/state";
import { Step, Titled } from "./step";

export type GatewayEvent = EventOf<"run.cancelled" | "policy.loaded" | "tools.offered" | "effect.moved">;

/** What changed around the agent: its rules, its tools, or what is known of its effects. */
export function GatewayStep({ event, run }: { event: GatewayEvent; run: RunState }): ReactNode {
  switch (event.type) {
    case "run.cancelled":
      return (
        <Step icon={CircleStop} tone="warn">
          <Titled title={`Cancelled by ${oneLine(event.by.name)}`} text={event.reason} />
        </Step>
      );
    case "policy.loaded": {
      const layers = event.layers.map(
        ({ level, version, rules }) => `${level} version ${version} (${counted(rules.length, "rule")})`,
      );
      return (
        <Step icon={Scale}>
          <Titled title="Policy in force" text={layers.join(", ") || "Only the contract's."} />
        </Step>
      );
    }
    case "tools.offered": {
      const { source, tools, problem } = event;
      const changed = tools.filter(({ review }) => review === "changed").map(({ name }) => name);
      const title = problem
        ? `The tools of ${source} are not available`
        : `${source} offers ${counted(tools.length, "tool")}`;
      return (
        <Step icon={Plug} tone={problem || changed.length > 0 ? "warn" : "neutral"}>
          <Titled
            title={oneLine(title)}
            text={changed.length > 0 ? `Changed since they were classed: ${listed(changed)}.` : problem}
          />
        </Step>
      );
    }
    case "effect.moved": {
      const { label, icon, tone } = EFFECT[standingOf(event)];
      const tool = run.effects.find(({ id }) => id === event.effectId)?.tool ?? "An effect";
      const verdict = run.outcomes.find(({ head }) => head.seq === event.seq)?.verdict;
      const title = `${tool}: ${label.toLowerCase()}${event.by ? `, on the word of ${event.by.name}` : ""}`;
      return (
        <Step icon={icon} tone={tone}>
          <Titled title={oneLine(verdict ? `${title}. A new receipt says ${verdict}` : title)} text={event.detail} />
        </Step>
      );
    }
  }
}
