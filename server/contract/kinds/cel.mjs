import { Environment } from "@marcbachmann/cel-js";

// JavaScript, because the thread that evaluates conditions loads it as it is.

export const VARIABLES = {
  http: { status: "int", headers: "map<string, string>", body: "dyn", text: "string" },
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
