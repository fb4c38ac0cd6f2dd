import { fitsTool } from "@/server/policy/tool-patterns";
import { agentKindOf, presetOf, type Agent, type AgentKind } from "./agent";
import type { Clause, Hold } from "./contract";
import type { Rule } from "./rules";
import { AGENT_TOOL } from "./tools";

const held = (text: string, how: string, hold: Hold = "enforced"): Clause => ({ section: "agent", text, hold, how });

const THROUGH_THE_GATEWAY = [
  held("commands: per call", "Policy rules on each before it runs in the sandbox."),
  held("files: per call", "Policy rules on each read and write, and on the final diff for what commands change."),
];
const BY_ITSELF = [
  held("changes to files: on the final diff", "Scope, protected paths and path rules are ruled on when it is done."),
  held("reading files: only by the sandbox", "It can read the whole workspace, which holds no hidden file."),
];
const ALWAYS = [
  held("network: by the sandbox", "Commands reach only the listed hosts."),
  held("tools and effects: per call", "Each passes policy and approval, and their secrets stay outside the sandbox."),
];
const PROXIED = held(
  "model and spend: per request",
  "Belay's proxy holds the key, meters, and cuts off at the budget.",
);

const HELD: Record<AgentKind, Clause[]> = {
  built_in: [
    ...THROUGH_THE_GATEWAY,
    ...ALWAYS,
    held("model and spend: per request", "Belay makes each request, and reserves its cost first."),
  ],
  acp: [
    held("commands and edits: when it asks", "Policy rules on those that it asks about. The sandbox holds the rest."),
    ...BY_ITSELF,
    ...ALWAYS,
    PROXIED,
  ],
  command: [
    held("commands: only by the sandbox", "Belay does not see them, so no rule on commands applies."),
    ...BY_ITSELF,
    ...ALWAYS,
    PROXIED,
  ],
  remote: [
    ...THROUGH_THE_GATEWAY,
    ...ALWAYS,
    held("model and spend: not held", "It brings its own model. Each call counts as a turn.", "advisory"),
    held("its own machine: not held", "Belay does not see what else it reads or does.", "advisory"),
  ],
};

/** What is enforced at each call of this kind of agent, and what only by the sandbox and the final diff. */
export function agentClauses(agent: Agent): Clause[] {
  return HELD[agentKindOf(agent)];
}

export type Holding = Pick<Clause, "hold" | "how">;

/** How a clause about commands and file tools is held. Undefined for an agent that has none of its own. */
export function holdOnOwnTools(agent: Agent): Holding | undefined {
  const kind = agentKindOf(agent);
  if (kind === "command") return { hold: "advisory", how: "The agent is told. Only the sandbox holds its own tools." };
  if (kind !== "acp") return undefined;
  return presetOf(agent)
    ? { hold: "enforced", how: "Held when the agent asks, which it does for all but what it finds harmless." }
    : { hold: "advisory", how: "Held when the agent asks. Nothing makes it ask." };
}

export const ON_THE_FINAL_DIFF: Holding = {
  hold: "enforced",
  how: "Its changes are ruled on before verification, as a diff. Only the sandbox holds reading.",
};

const WRITING_TOOLS = ["write_file", "edit_file", "run_command"];
const READING_TOOLS = ["read_file", "list_directory", "search_files"];
const OWN_TOOLS = [...WRITING_TOOLS, ...READING_TOOLS, AGENT_TOOL];
/** A diff tells which paths changed, and not by which calls. */
const ABOUT_THE_CALL = /\b(args|tool|command|count|total)\b/;

function namesAny(patterns: string[], tools: string[]): boolean {
  return patterns.some((pattern) => tools.some((tool) => fitsTool(tool, pattern)));
}

export function namesOwnTool(pattern: string): boolean {
  return namesAny([pattern], OWN_TOOLS);
}

export function holdsChanges({ paths, tools }: Rule): boolean {
  return paths.length > 0 && (tools.length === 0 || namesAny(tools, WRITING_TOOLS));
}

/** Whether a rule holds back what an agent in the sandbox can do by itself, with no trace in the final diff. */
export function needsTheCall(rule: Rule): boolean {
  const { outcome, once, commands, tools, when = "" } = rule;
  if (outcome === "allow" || once) return false;
  if (holdsChanges(rule)) return namesAny(tools, READING_TOOLS) || ABOUT_THE_CALL.test(when);
  return commands.length > 0 || tools.length === 0 || namesAny(tools, OWN_TOOLS);
}
