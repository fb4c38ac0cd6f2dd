import { holdsChanges } from "@/server/contract/agent-clauses";
import { OUTCOMES, type Rule } from "@/server/contract/rules";
import { gravest } from "@/server/contract/tools";
import type { Decision, PolicyLayer } from "@/server/run/rights";
import type { RuledCall, RuledRun, Ruling } from "./call";
import { askFor, denyWrite } from "./contract-clauses";
import { CHANGED_TOOL, classOf, defaultsFor, mayLift } from "./defaults";
import { isWrite, labelOf, matchLevelRule, matchRule, rulesOf, type LevelRule, type Match } from "./match";
import { pathMatcher } from "./paths";

const PATHS_SHOWN = 20;

/** What policy says about one tool call. The strictest rule of any level wins. */
export function ruleOn(run: RuledRun, call: RuledCall): Decision {
  const own = ruleOnTool(run, call);
  if (!call.isScript) return own;
  const asCommand = ruleOnTool(run, { ...call, tool: "run_command", args: { command: call.command } });
  return { ...own, ...strictest([own, asCommand]), risk: gravest(own.risk, asCommand.risk) };
}

function ruleOnTool(run: RuledRun, call: RuledCall): Decision {
  const { contract } = run;
  const classing = classOf(run.policy, call);
  const { risk } = classing;
  const writes = isWrite(call) ? call.path : undefined;
  // A rule that asks once has its say on the final diff.
  const matches = rulesOf(run)
    .filter(({ rule }) => !rule.once)
    .map((each) => ({ ...each, match: matchLevelRule(each, run, call, risk) }));
  const lifting: LevelRule[] = matches.filter(({ rule, match }) => match.is === "yes" && rule.outcome !== "deny");
  if (contract.approvalRequired.tools.includes(call.tool)) lifting.push(askingFor({ tools: [call.tool] }));

  const changed = `The definition of ${call.tool} changed after it was last looked at. Review it with "belay mcp".`;
  const ruling = strictest([
    writes === undefined ? undefined : denyWrite(contract, writes),
    call.outside?.review === "changed" ? { outcome: "ask", rule: CHANGED_TOOL, reason: changed } : undefined,
    // An allow rule is named only if it could have lifted the default.
    ...matches.map(({ match, ...each }) =>
      match.is === "yes" && each.rule.outcome === "allow" && !mayLift(each.level, classing) && !call.unlisted
        ? undefined
        : rulingOf(each, match),
    ),
    askFor(contract, call, writes),
    ...defaultsFor(call, classing, lifting),
  ]);
  return { ...(ruling ?? { outcome: "allow", rule: `default for ${risk}` }), risk, path: call.path };
}

/** Whether the organisation or the project has a say in holding the call, by a rule or by its class. */
export function isHeldFromAbove(run: RuledRun, call: RuledCall): boolean {
  const { risk, setBy } = classOf(run.policy, call);
  const holds = (each: LevelRule): boolean =>
    each.level !== "contract" && each.rule.outcome !== "allow" && matchLevelRule(each, run, call, risk).is !== "no";
  return (setBy !== "contract" && (risk === "external" || risk === "irreversible")) || rulesOf(run).some(holds);
}

/** The changed paths that `layers` hold back in a way that the run's policy so far did not. */
export function newlyHeld(run: RuledRun, layers: PolicyLayer[], paths: string[]): string[] {
  const before = writeRulesOf(run).map(({ rule }) => ({ rule, matches: pathMatcher(rule.paths) }));
  const held = writeRulesOf({ ...run, policy: layers }).flatMap(({ rule }) => {
    const asStrict = before.filter((old) => holdsAsMuch(old.rule, rule));
    return paths.filter(pathMatcher(rule.paths)).filter((path) => !asStrict.some(({ matches }) => matches(path)));
  });
  return [...new Set(held)];
}

function holdsAsMuch(old: Rule, { outcome, when, tools }: Rule): boolean {
  const hasTheTools = old.tools.length === 0 || old.tools.join() === tools.join();
  return (old.outcome === "deny" || outcome === "ask") && (!old.when || old.when === when) && hasTheTools;
}

/** Whether a change to a path is held back: at `each` write, or once at the `end`. */
export function pathHold(run: Pick<RuledRun, "contract" | "policy">, path: string): "none" | "each" | "end" {
  const rules = writeRulesOf(run).filter(({ rule }) => pathMatcher(rule.paths)(path));
  // A write that a narrower rule lets through has been seen by nobody, so it still belongs in the final diff.
  const holdsEveryWrite = ({ rule }: LevelRule): boolean => !rule.once && !rule.when && rule.tools.length === 0;
  if (rules.some(({ rule }) => rule.once) && !rules.some(holdsEveryWrite)) return "end";
  return rules.length > 0 ? "each" : "none";
}

/** What policy says about held paths that were changed with no approval, when the agent claims to be done. */
export function ruleOnChanges(run: RuledRun, paths: string[]): Decision {
  const risk = "reversible";
  const rulings = writeRulesOf(run).flatMap((each) => {
    const anyTool = { ...each.rule, tools: [], paths: [] };
    return paths.filter(pathMatcher(each.rule.paths)).flatMap((path) => {
      const match = matchRule(anyTool, run, { tool: "run_command", args: { path }, risk, path });
      const ruling = rulingOf(each, match);
      const why = match.is === "error" ? `Its condition failed: ${match.cause}.` : each.rule.reason;
      return ruling ? [{ ...ruling, rule: each.label ?? ruling.rule, reason: why, path }] : [];
    });
  });
  const ruling = strictest(rulings);
  if (!ruling) return { outcome: "allow", rule: `default for ${risk}`, risk };
  const { outcome, rule, reason: why, expiresMs } = ruling;
  const held = [...new Set(rulings.filter((each) => each.outcome === outcome).map(({ path }) => path))];
  const more = held.length > PATHS_SHOWN ? ` and ${held.length - PATHS_SHOWN} more` : "";
  const listed = `${held.slice(0, PATHS_SHOWN).join(", ")}${more}`;
  const reason =
    outcome === "deny"
      ? `Policy (${rule}) forbids changes to: ${listed}. Put them back as they were, then finish again.`
      : `These changed paths need approval: ${listed}. Approving keeps those changes in the result.`;
  return { outcome, rule, reason: why ? `${reason} ${why}` : reason, risk, expiresMs };
}

/** The rules and clauses that hold back changes to paths, by whichever tool they are made. */
function writeRulesOf(run: Pick<RuledRun, "contract" | "policy">): (LevelRule & { label?: string })[] {
  const { paths, pathsOnce } = run.contract.approvalRequired;
  const clauses = [askingFor({ paths }), askingFor({ paths: pathsOnce, once: true })];
  return [...rulesOf(run), ...clauses.map((each) => ({ ...each, label: "approval_required: path" }))].filter(
    ({ rule }) => rule.outcome !== "allow" && holdsChanges(rule),
  );
}

/** A clause of `approval_required`, as a rule. */
function askingFor(parts: Partial<Rule>): LevelRule {
  const rule: Rule = { name: "approval_required", tools: [], paths: [], commands: [], outcome: "ask", once: false };
  return { level: "contract", rule: { ...rule, ...parts } };
}

function rulingOf(each: LevelRule, match: Match): Ruling | undefined {
  const { outcome, reason, expiresMs } = each.rule;
  const rule = labelOf(each);
  switch (match.is) {
    case "no":
      return undefined;
    case "maybe":
      return { outcome: "ask", rule, reason: match.cause, expiresMs };
    case "error": {
      const fix = "Correct the arguments if they are the cause, or go on without this call.";
      return {
        outcome: "deny",
        rule,
        reason: `Refused, because the condition of "${rule}" failed: ${match.cause}. ${fix}`,
      };
    }
    case "yes":
      if (outcome === "allow") return { outcome, rule };
      if (outcome === "ask") return { outcome, rule, reason: reason ?? `Held by policy (${rule}).`, expiresMs };
      return { outcome, rule, reason: `Refused by policy (${rule}). ${reason ?? "Reach the objective another way."}` };
  }
}

/** The first of the strictest rulings, with the shortest expiry of any that asks. */
function strictest(given: (Ruling | undefined)[]): Ruling | undefined {
  const rulings = given.filter((ruling) => ruling !== undefined);
  const outcome = OUTCOMES.findLast((each) => rulings.some((ruling) => ruling.outcome === each));
  const first = rulings.find((ruling) => ruling.outcome === outcome);
  const expiries = rulings.flatMap(({ expiresMs }) => expiresMs ?? []);
  return first && outcome === "ask" && expiries.length > 0 ? { ...first, expiresMs: Math.min(...expiries) } : first;
}
