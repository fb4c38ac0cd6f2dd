import { AGENT_TOOL, gravest, type Risk } from "@/server/contract/tools";
import { LEVELS, type Level, type PolicyLayer } from "@/server/run/rights";
import type { RuledCall, Ruling } from "./call";
import type { LevelRule } from "./match";
import { isCallOf } from "./tool-patterns";

export const CHANGED_TOOL = "changed tool definition";
const UNCLASSED_TOOL = "default for a tool that nobody has classed";
export const DEFAULT_FOR_EXTERNAL = "default for external";
const UNLISTED_HOST = "default for an unlisted host";

export interface Classing {
  risk: Risk;
  /** The highest level that gave the tool this class. */
  setBy: Level;
}

/** The gravest class that anyone gave the tool. */
export function classOf(layers: PolicyLayer[], call: RuledCall): Classing {
  const { risk: own, outside } = call;
  const given = layers.flatMap(({ level, risks }) =>
    Object.entries(risks).flatMap(([pattern, risk]) => (isCallOf(call, pattern) ? [{ level, risk }] : [])),
  );
  const risk = gravest(own, ...given.map((each) => each.risk));
  const all = [...given, { level: outside?.riskSetBy ?? "contract", risk: own }];
  const setBy = LEVELS.find((level) => all.some((each) => each.level === level && each.risk === risk)) ?? "contract";
  return { risk, setBy };
}

export function mayLift(level: Level, { setBy }: Classing): boolean {
  return LEVELS.indexOf(level) <= LEVELS.indexOf(setBy);
}

/** What holds for a call with no rule to lift it. `matching` are the allow and ask rules that surely match it. */
export function defaultsFor(call: RuledCall, classing: Classing, matching: LevelRule[]): Ruling[] {
  const { tool, host, unlisted, outside } = call;
  const { risk, setBy } = classing;
  const names = ({ rule }: LevelRule): boolean => rule.tools.includes(tool);
  const lifting = matching.filter(({ level }) => mayLift(level, classing));
  const rulings: Ruling[] = [];
  if (unlisted && !matching.some(names)) {
    const reason = `${host ?? "This host"} is not among the hosts that this run may reach. Use a host in the contract's workspace.network, or go on without it and say in your summary what you needed.`;
    rulings.push({ outcome: "deny", rule: UNLISTED_HOST, reason });
  }
  const rule = `default for ${risk}`;
  if (risk === "irreversible") {
    const refusal = `${tool} is irreversible, and no rule of the ${setBy}${setBy === "organisation" ? "" : " or above"} names it for this call. Go on without it, or finish and say what is left to do.`;
    rulings.push(
      lifting.some(names)
        ? {
            outcome: "ask",
            rule,
            reason: `${tool} cannot be undone, so someone other than the run's author must approve.`,
          }
        : { outcome: "deny", rule, reason: refusal },
    );
  } else if (risk === "external" && !lifting.some((each) => each.rule.outcome === "allow")) {
    const unclassed = `Nobody has classed ${tool} yet, so it counts as external. Class it with "belay mcp".`;
    const why =
      tool === AGENT_TOOL
        ? "Belay cannot tell what this tool of the agent's own does."
        : `${tool} changes something outside the workspace.`;
    rulings.push(
      outside?.review === "new"
        ? { outcome: "ask", rule: UNCLASSED_TOOL, reason: unclassed }
        : { outcome: "ask", rule: DEFAULT_FOR_EXTERNAL, reason: why },
    );
  }
  return rulings;
}
