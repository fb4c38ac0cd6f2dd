import type { Rule } from "@/server/contract/rules";
import type { Risk } from "@/server/contract/tools";
import type { Level } from "@/server/run/rights";
import type { RuledCall, RuledRun, RunHistory } from "./call";
import { matchCommand, runsOnly } from "./commands";
import { evaluate } from "./conditions/evaluate";
import { pathMatcher } from "./paths";
import { isCallOf } from "./tool-patterns";

export interface LevelRule {
  level: Level;
  rule: Rule;
}

/** `maybe`: only running the command would tell. */
export type Match = { is: "no" | "yes" } | { is: "maybe" | "error"; cause: string };

/** Every rule that holds for a run, from the highest level down. */
export function rulesOf({ policy, contract }: Pick<RuledRun, "contract" | "policy">): LevelRule[] {
  return [...policy, { level: "contract" as const, rules: contract.policy }].flatMap(({ level, rules }) =>
    rules.map((rule) => ({ level, rule })),
  );
}

/** How a decision names a rule. */
export function labelOf({ level, rule }: LevelRule): string {
  return `${level}: ${rule.name}`;
}

export function isWrite({ path, risk }: RuledCall): boolean {
  return path !== undefined && risk !== "read";
}

/** `call.risk` is the tool's own class, and `risk` the one that policy raised it to. */
export function matchRule(rule: Rule, history: RunHistory, call: RuledCall, risk = call.risk): Match {
  const { tools, paths, commands, when } = rule;
  if (!(tools.length > 0 ? tools : ["*"]).some((pattern) => isCallOf(call, pattern))) return { is: "no" };
  if (paths.length > 0) {
    const isAbout = call.path !== undefined && (tools.length > 0 || isWrite(call));
    if (!isAbout || !pathMatcher(paths)(call.path ?? "")) return { is: "no" };
  }
  const match: Match = commands.length > 0 ? matchScript(rule, call.command) : { is: "yes" };
  if (match.is === "no" || when === undefined) return match;
  const holds = evaluate(when, history, { ...call, risk });
  return typeof holds !== "boolean" ? { is: "error", ...holds } : holds ? match : { is: "no" };
}

/** A higher level that holds a host back also holds a contract's tool whose dry run or read-back goes there. */
export function matchLevelRule({ level, rule }: LevelRule, history: RunHistory, call: RuledCall, risk: Risk): Match {
  const others = level === "contract" || rule.outcome === "allow" ? [] : (call.sideHosts ?? []);
  const matches = [call.host, ...others].map((host) => matchRule(rule, history, { ...call, host }, risk));
  return matches.find(({ is }) => is !== "no") ?? { is: "no" };
}

function matchScript({ commands, outcome }: Rule, script: string | undefined): Match {
  if (script === undefined) return { is: "no" };
  if (outcome === "allow") return { is: runsOnly(script, commands) ? "yes" : "no" };
  const match = matchCommand(script, commands);
  if (!match.matched) return { is: "no" };
  return match.pattern === null ? { is: "maybe", cause: match.reason } : { is: "yes" };
}
