import { BelayError } from "@/server/base/errors";
import { withUnpriced } from "@/server/contract/clauses";
import type { Contract } from "@/server/contract/contract";
import { toProblems } from "@/server/contract/findings";
import { parseContract } from "@/server/contract/parse";
import { reportOn, type ContractReport } from "@/server/contract/report";
import type { Settings } from "@/server/machine/settings";
import { unpricedUnderBudget, unpricedUnderCap } from "@/server/receipt/spend-sentences";
import { findPrice } from "./prices";
import { splitId } from "./providers";

export interface PricedReport extends ContractReport {
  /** The models whose unknown price matters. Each is also among the warnings. */
  unpriced: { model: string; message: string }[];
}

/** The report on a contract, with what only the installation knows: which of its models have no price. */
export async function pricedReportOn(text: string, settings: Settings, isCapped: boolean): Promise<PricedReport> {
  const report = reportOn(text);
  const parsed = parseContract(text);
  if (!parsed.ok || (!isCapped && parsed.contract.budget.usd === undefined)) return { ...report, unpriced: [] };

  const unpriced: PricedReport["unpriced"] = [];
  for (const model of modelsOf(parsed.contract, settings)) {
    if (await lacksPrice(model, settings)) {
      unpriced.push({ model, message: isCapped ? unpricedUnderCap(model) : unpricedUnderBudget(model) });
    }
  }
  const findings = unpriced.map(({ model, message }) => {
    const start = text.indexOf(model);
    return { message, span: start === -1 ? ([0, 0] as const) : ([start, start + model.length] as const) };
  });
  const clauses = withUnpriced(report.clauses, unpriced);
  return { ...report, warnings: [...report.warnings, ...toProblems(text, findings)], clauses, unpriced };
}

function modelsOf({ agent, judge }: Contract, settings: Settings): Set<string> {
  return new Set([agent.model ?? settings.defaultModel, agent.fallback, judge?.model].filter((id) => id !== undefined));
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
