import type { EventOf } from "@/server/run/events";
import type { ModelUse } from "@/server/run/proxy-state";
import type { RunState } from "@/server/run/state";
import { counted, formatCost, formatDuration } from "./figures";
import { listed } from "./not-verified";

export function describeUse(use: ModelUse): string {
  return `${formatCost({ ...use, estimated: false })}, in ${counted(use.replies, "turn")}${use.onPlan ? ", on a ChatGPT plan and counted at the API's price" : ""}`;
}

export function describeMetering({ reply, durationMs }: EventOf<"proxy.replied">): string {
  return `${formatCost(reply.usage)}, ${formatDuration(durationMs)}`;
}

export function describeLowering(tokens: number): string {
  return `Little money is left, so Belay limited this reply to ${tokens.toLocaleString("en")} tokens`;
}

export function proxyRisks({ proxy, model }: RunState): string[] {
  const others = proxy.models.map(({ id }) => id).filter((id) => id !== model?.id);
  return [
    ...(model && others.length > 0
      ? [`The contract names ${model.id}, and the agent asked other models: ${listed(others)}.`]
      : []),
    ...proxy.refusals.map((reason) => `A request to the model was refused. ${reason}`),
  ];
}
