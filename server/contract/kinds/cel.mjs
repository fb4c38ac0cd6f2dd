import { Environment } from "@marcbachmann/cel-js";

// JavaScript, because the thread that evaluates conditions loads it as it is.

const REPLY = { status: "int", headers: "map<string, string>", body: "dyn", text: "string" };

export const VARIABLES = {
  http: REPLY,
  call: { args: "dyn" },
  lookUp: { ...REPLY, args: "dyn" },
  tool: { ...REPLY, args: "dyn", result: "dyn", key: "string" },
  sql: { rows: "list<map<string, dyn>>" },
};

/** @type {Record<string, (left: number, right: number) => number>} */
const ARITHMETIC = { "+": (a, b) => a + b, "-": (a, b) => a - b, "*": (a, b) => a * b, "/": (a, b) => a / b };

/**
 * @param {keyof typeof VARIABLES} subject
 * @returns {Environment}
 */
export function celEnvironment(subject) {
  const environment = new Environment({ homogeneousAggregateLiterals: false, enableOptionalTypes: true });
  for (const [name, type] of Object.entries(VARIABLES[subject])) environment.registerVariable(name, type);
  // Numbers in data are doubles, and plain CEL would refuse `body.count + 1`.
  for (const [sign, apply] of Object.entries(ARITHMETIC)) {
    for (const signature of [`double ${sign} int: double`, `int ${sign} double: double`]) {
      environment.registerOperator(signature, (left, right) => apply(Number(left), Number(right)));
    }
  }
  return environment;
}

/**
 * Maps, because CEL takes an object with a key named `constructor` for an unknown type.
 * @param {unknown} value
 * @returns {unknown}
 */
function toCel(value) {
  if (typeof value !== "object" || value === null) return value;
  return Array.isArray(value)
    ? value.map(toCel)
    : new Map(Object.entries(value).map(([key, each]) => [key, toCel(each)]));
}

/**
 * @param {Environment} environment
 * @param {string} condition
 * @param {Record<string, unknown>} variables
 * @returns {{ holds: boolean, error?: string }}
 */
export function evaluateCondition(environment, condition, variables) {
  const given = Object.entries(variables).filter(([, value]) => value !== undefined);
  try {
    const value = environment.evaluate(condition, Object.fromEntries(given.map(([name, each]) => [name, toCel(each)])));
    return typeof value === "boolean" ? { holds: value } : { holds: false, error: "It gives neither true nor false" };
  } catch (error) {
    const { summary, message } = /** @type {Error & { summary?: string }} */ (error);
    return { holds: false, error: summary ?? message };
  }
}
