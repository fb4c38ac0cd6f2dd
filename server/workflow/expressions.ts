import { Environment, type ASTNode } from "@marcbachmann/cel-js";
import { codeOf } from "@/server/base/errors";
import { causeOf, TIME_LIMIT_MS, withinTimeLimit } from "@/server/policy/conditions/evaluate";

export const VARIABLES = ["parameters", "stages", "item", "round"];

const ARITHMETIC: Record<string, (left: number, right: number) => number> = {
  "+": (left, right) => left + right,
  "-": (left, right) => left - right,
  "*": (left, right) => left * right,
  "/": (left, right) => left / right,
};

let shared: Environment | undefined;

export function environment(): Environment {
  if (shared) return shared;
  shared = new Environment({ homogeneousAggregateLiterals: false, enableOptionalTypes: true });
  for (const name of VARIABLES) shared.registerVariable(name, "dyn");
  // Numbers in values are doubles, and plain CEL would refuse `round + 1`.
  for (const [sign, apply] of Object.entries(ARITHMETIC)) {
    for (const signature of [`double ${sign} int: double`, `int ${sign} double: double`]) {
      shared.registerOperator(signature, (left, right) => apply(Number(left), Number(right)));
    }
  }
  return shared;
}

/** A variable and the names that follow it, such as `stages.review.status`. */
export interface Reference {
  path: string[];
  offset: number;
  end: number;
  /** The expression is this and nothing else. */
  isWhole: boolean;
}

/** Of an expression that parses. */
export function referencesIn(expression: string): Reference[] {
  const { ast } = environment().parse(expression);
  const below = (value: unknown): Reference[] => {
    if (Array.isArray(value)) return value.flatMap(below);
    if (typeof value !== "object" || value === null || !("op" in value)) return [];
    const node = value as ASTNode;
    const path = pathOf(node);
    return path ? [{ path, offset: node.range.start, end: node.range.end, isWhole: node === ast }] : below(node.args);
  };
  return below(ast);
}

function pathOf(node: ASTNode): string[] | undefined {
  if (node.op === "id") return VARIABLES.includes(node.args) ? [node.args] : undefined;
  if (node.op !== "." && node.op !== ".?" && node.op !== "[]" && node.op !== "[?]") return undefined;
  const [of, key] = node.args;
  const name = typeof key === "string" ? key : key.op === "value" ? key.args : undefined;
  const before = typeof name === "string" && pathOf(of);
  return before ? [...before, String(name)] : undefined;
}

/** An expression that only names an absent value gives undefined, so that the default of what it fills applies. */
export function evaluate(
  expression: string,
  variables: Record<string, unknown>,
): { value: unknown } | { cause: string } {
  const whole = referencesIn(expression).find(({ isWhole }) => isWhole);
  if (whole) return { value: whole.path.reduce<unknown>(lookUp, variables) };
  try {
    const given = Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, toCel(value)]));
    return { value: fromCel(withinTimeLimit(() => environment().evaluate(expression, given))) };
  } catch (error) {
    const isSlow = codeOf(error) === "ERR_SCRIPT_EXECUTION_TIMEOUT";
    // It was stopped at an arbitrary point, and keeps state between runs.
    if (isSlow) shared = undefined;
    return { cause: isSlow ? `it took more than ${TIME_LIMIT_MS} ms` : causeOf(error) };
  }
}

function lookUp(value: unknown, key: string): unknown {
  const isThere = typeof value === "object" && value !== null && Object.hasOwn(value, key);
  return isThere ? (value as Record<string, unknown>)[key] : undefined;
}

function toCel(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(toCel);
  return new Map(Object.entries(value).map(([key, each]) => [key, toCel(each)]));
}

function fromCel(value: unknown): unknown {
  if (typeof value === "bigint") return Number(value);
  return Array.isArray(value) ? value.map(fromCel) : value;
}
