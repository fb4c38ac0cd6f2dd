import { Environment } from "@marcbachmann/cel-js";
import type { RuledCall, RunHistory } from "../call";
import { pathMatcher } from "../paths";
import { domainsOf, hostOfUrl, isUnder } from "./addresses";
import { numberOf, RunSoFar } from "./run-so-far";
import { isFilteredBy, isListedQuery } from "./sql";

export const VARIABLES = {
  args: "map<string, dyn>",
  tool: "string",
  risk: "string",
  path: "string",
  command: "string",
  host: "string",
  run: "Run",
};

const FUNCTIONS: Record<string, (...values: never[]) => unknown> = {
  "Run.count(string): int": (run: RunSoFar, tools: string) => BigInt(run.count(tools)),
  "Run.total(string, string): dyn": (run: RunSoFar, tools: string, argument: string) => run.total(tools, argument),
  "number(dyn): dyn": numberOf,
  "domains(dyn): list<string>": domainsOf,
  "urlHost(string): string": hostOfUrl,
  "string.under(string): bool": isUnder,
  "string.glob(string): bool": matchesGlob,
  "sqlListed(string, list<string>): bool": isListedQuery,
  "sqlFiltered(string, string, string): bool": isFilteredBy,
  "sqlFiltered(string, string, int): bool": (sql: string, column: string, value: bigint) =>
    isFilteredBy(sql, column, Number(value)),
};

const ARITHMETIC: Record<string, (left: number, right: number) => number> = {
  "+": (left, right) => left + right,
  "-": (left, right) => left - right,
  "*": (left, right) => left * right,
  "/": (left, right) => left / right,
};

export function policyEnvironment(): Environment {
  const environment = new Environment({ homogeneousAggregateLiterals: false, enableOptionalTypes: true });
  environment.registerType("Run", { ctor: RunSoFar, fields: { untrusted: "bool", untrusted_tools: "list<string>" } });
  for (const [name, type] of Object.entries(VARIABLES)) environment.registerVariable(name, type);
  for (const [signature, handler] of Object.entries(FUNCTIONS)) {
    environment.registerFunction(signature, (...values: unknown[]) => handler(...(values as never[])));
  }
  // Numbers in arguments are doubles, and plain CEL would refuse `args.price * 100`.
  for (const [sign, apply] of Object.entries(ARITHMETIC)) {
    for (const signature of [`double ${sign} int: double`, `int ${sign} double: double`]) {
      environment.registerOperator(signature, (left, right) => apply(Number(left), Number(right)));
    }
  }
  return environment;
}

export function variablesOf(history: RunHistory, call: RuledCall): Record<keyof typeof VARIABLES, unknown> {
  const { args, tool, risk, path = "", command = "", host = "" } = call;
  const name = host.toLowerCase().replace(/\.?(:\d+)?$/, "");
  return { args, tool, risk, path, command, host: name, run: new RunSoFar(history, call) };
}

/** A path that climbs out is an error, since "does not match" would let it past a rule that denies. */
function matchesGlob(path: string, pattern: string): boolean {
  const fromRoot = (text: string): string => text.replace(/^\/+/, "");
  if (!pathMatcher(["."])(fromRoot(path))) throw new Error('the path leaves its root by ".."');
  return path.startsWith("/") === pattern.startsWith("/") && pathMatcher([fromRoot(pattern)])(fromRoot(path));
}
