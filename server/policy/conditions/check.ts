import type { ASTNode } from "@marcbachmann/cel-js";
import { suggest } from "@/server/contract/nearest";
import { VARIABLES } from "./environment";
import { causeOf, environment } from "./evaluate";

export const MAX_CONDITION_LENGTH = 4096;
const HELP = "Write a CEL condition such as args.amount > 1000.";

export interface ConditionFault {
  /** Where in the condition. */
  offset: number;
  message: string;
}

/** What is wrong with a condition, as far as that shows without a call. */
export function faultIn(condition: string): ConditionFault | undefined {
  if (condition.length > MAX_CONDITION_LENGTH) {
    return {
      offset: 0,
      message: `this is longer than ${MAX_CONDITION_LENGTH} characters. Split it into several rules.`,
    };
  }
  const { type, error } = environment().check(condition);
  if (error) {
    const cause = causeOf(error);
    const unknown = /^Unknown variable: (\w+)/.exec(cause)?.[1];
    const fix = unknown ? `${suggest(unknown, Object.keys(VARIABLES))} An argument is written args.${unknown}.` : HELP;
    return { offset: error.range?.start ?? 0, message: `${cause}. ${fix}` };
  }
  if (type !== "bool" && type !== "dyn")
    return { offset: 0, message: `this gives ${type}, not true or false. ${HELP}` };
  const broken = nodesOf(condition)
    .flatMap(patternOf)
    .find(({ args }) => !isRegularExpression(String(args)));
  return broken && { offset: broken.start, message: "this is not a regular expression that JavaScript reads. Fix it." };
}

/** The arguments that a valid condition reads without asking whether they are there. */
export function assumedArguments(condition: string): string[] {
  const nameIn = (node: ASTNode): string[] =>
    node.op === "." && node.args[0].op === "id" && node.args[0].args === "args" ? [node.args[1]] : [];
  const nodes = nodesOf(condition);
  if (nodes.some((node) => node.op === "id" && node.args === "tool")) return [];
  const asked = nodes.flatMap((node) =>
    node.op === "call" && node.args[0] === "has" ? node.args[1].flatMap(nameIn) : [],
  );
  return [...new Set(nodes.flatMap(nameIn))].filter((name) => !asked.includes(name));
}

function nodesOf(condition: string): ASTNode[] {
  const below = (value: unknown): ASTNode[] => {
    if (Array.isArray(value)) return value.flatMap(below);
    const isNode = typeof value === "object" && value !== null && "op" in value;
    return isNode ? [value as ASTNode, ...below((value as ASTNode).args)] : [];
  };
  return below(environment().parse(condition).ast);
}

function patternOf(node: ASTNode): ASTNode[] {
  return node.op === "rcall" && node.args[0] === "matches" ? node.args[2].filter(({ op }) => op === "value") : [];
}

function isRegularExpression(pattern: string): boolean {
  try {
    return new RegExp(pattern) instanceof RegExp;
  } catch {
    return false;
  }
}
