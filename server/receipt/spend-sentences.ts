import type { MetCap } from "@/server/run/spend";
import { formatUsd } from "./figures";

export function unpricedUnderBudget(model: string): string {
  return `The price of ${model} is unknown, so the usd budget is not enforced. Set it in BELAY_PRICES.`;
}

export function unpricedUnderCap(model: string): string {
  return `The price of ${model} is unknown, so it cannot run under the project's cap. Set it in BELAY_PRICES, or remove the cap.`;
}

/** Why a run waits, and for one that waits long, how to end the wait. */
export function capSentence({ project, period, usd, until, brief }: MetCap): string {
  const cap = `${period} cap of ${formatUsd(usd)} of the project ${project}`;
  if (brief) return `Other runs have reserved what is left of the ${cap}. This one waits for their replies.`;
  const name = project.includes(" ") ? `'${project}'` : project;
  return `The ${cap} has no room for another reply. The run waits until ${until.slice(0, 10)} 00:00 UTC, or until the cap is raised with "belay project limits ${name} --${period} USD".`;
}
