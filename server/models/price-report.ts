import { BelayError } from "@/server/base/errors";
import { agentKindOf, summariserIdOf, type Agent } from "@/server/contract/agent";
import { agentsOf } from "@/server/contract/candidates";
import { withUnpriced } from "@/server/contract/clauses";
import type { Contract } from "@/server/contract/contract";
import { toProblems } from "@/server/contract/findings";
import { parseContract } from "@/server/contract/parse";
import { reportOn, type ContractReport } from "@/server/contract/report";
import type { Settings } from "@/server/machine/settings";
import { unpricedUnderBudget, unpricedUnderCap } from "@/server/receipt/spend-sentences";
import type { Actor } from "@/server/run/records";
import { requireAccess } from "./access";
import { findPrice } from "./prices";
import { splitId } from "./providers";

export interface PricedReport extends ContractReport {
  /** The models whose unknown price matters. Each is also among the warnings. */
  unpriced: { model: string; message: string }[];
}

/** The report on a contract, with what only the installation knows: which of its models have no price, or no key. */
export async function pricedReportOn(
  text: string,
  settings: Settings,
  isCapped: boolean,
  author: Pick<Actor, "kind">,
): Promise<PricedReport> {
  const report = reportOn(text);
  const parsed = parseContract(text);
  if (!parsed.ok) return { ...report, unpriced: [] };

  const unpriced: PricedReport["unpriced"] = [];
  const isPriceNeeded = isCapped || parsed.contract.budget.usd !== undefined;
  for (const model of isPriceNeeded ? modelsOf(parsed.contract, settings) : []) {
    if (await lacksPrice(model, settings)) {
      unpriced.push({ model, message: isCapped ? unpricedUnderCap(model) : unpricedUnderBudget(model) });
    }
  }
  const unreachable = agentsOf(parsed.contract).flatMap((agent) => lacksAccess(agent, settings, author));
  const findings = [...unpriced, ...unreachable].map(({ model, message }) => {
    const start = text.indexOf(model);
    return { message, span: start === -1 ? ([0, 0] as const) : ([start, start + model.length] as const) };
  });
  const clauses = withUnpriced(report.clauses, unpriced);
  return { ...report, warnings: [...report.warnings, ...toProblems(text, findings)], clauses, unpriced };
}

function lacksAccess(agent: Agent, settings: Settings, author: Pick<Actor, "kind">): PricedReport["unpriced"] {
  try {
    requireAccess(agent, agent.model, settings, author);
    return [];
  } catch (error) {
    if (error instanceof BelayError) return [{ model: agent.model ?? agent.acp ?? "", message: error.message }];
    throw error;
  }
}

function modelsOf(contract: Contract, settings: Settings): Set<string> {
  const usual = (agent: Agent): string | undefined =>
    agentKindOf(agent) === "built_in" ? settings.defaultModel : undefined;
  const ofAgents = agentsOf(contract).flatMap((agent) => [
    agent.model ?? usual(agent),
    agent.fallback,
    summariserIdOf(agent),
  ]);
  return new Set([...ofAgents, contract.judge?.model].filter((id) => id !== undefined));
}

/** A replay is free, and a name of no provider is refused when the run starts. */
async function lacksPrice(id: string, settings: Settings): Promise<boolean> {
  let model;
  try {
    model = splitId(id);
  } catch (error) {
    if (error instanceof BelayError) return false;
    throw error;
  }
  return (await findPrice(model, settings)) === undefined;
}
