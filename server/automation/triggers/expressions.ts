import { Environment } from "@marcbachmann/cel-js";
import { codeOf } from "@/server/base/errors";
import { Refusal } from "@/server/contract/scalar";
import { MAX_CONDITION_LENGTH } from "@/server/policy/conditions/check";
import { causeOf, TIME_LIMIT_MS, withinTimeLimit } from "@/server/policy/conditions/evaluate";

export type Evaluated = { ok: true; value: unknown } | { ok: false; cause: string };

/** CEL over `event`. With `isCondition`, it must give true or false. */
export function readExpression(text: string, isCondition: boolean = false): string | Refusal {
  if (text.length > MAX_CONDITION_LENGTH) return new Refusal(`this is over ${MAX_CONDITION_LENGTH} characters long.`);
  const help = isCondition
    ? "Write a CEL condition such as event.title.startsWith('bug')."
    : 'Write CEL such as event.title. A fixed value belongs under "parameters".';
  const { type, error } = environment().check(text);
  if (error) return new Refusal(`${causeOf(error)}. ${help}`);
  const isWrongType = isCondition && type !== "bool" && type !== "dyn";
  return isWrongType ? new Refusal(`this gives ${type}, not true or false. ${help}`) : text;
}

/** The fields of `event` that an expression names. */
export function fieldsRead(expression: string): string[] {
  const code = expression.replace(/'(\\.|[^'\\])*'|"(\\.|[^"\\])*"/g, "''");
  return [...code.matchAll(/(?<![\w.])event\.\??(\w+)/g)].map(([, name = ""]) => name);
}

export function evaluate(expression: string, event: unknown): Evaluated {
  try {
    const program = environment().parse(expression);
    return { ok: true, value: plain(withinTimeLimit(() => program({ event }))) };
  } catch (error) {
    const isLate = codeOf(error) === "ERR_SCRIPT_EXECUTION_TIMEOUT";
    return { ok: false, cause: isLate ? `it took more than ${TIME_LIMIT_MS} ms` : causeOf(error) };
  }
}

/** A new one each time, since an evaluation that is stopped may leave it in any state. */
function environment(): Environment {
  const options = { homogeneousAggregateLiterals: false, enableOptionalTypes: true };
  return new Environment(options).registerVariable("event", "dyn");
}

function plain(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(plain);
  return typeof value === "bigint" ? String(value) : value;
}
