import { quote } from "@/server/contract/findings";
import { suggest } from "@/server/contract/nearest";
import { describeType, readValue, type Parameter, type Parameters } from "@/server/contract/parameters";
import { Refusal } from "@/server/contract/scalar";
import { MAX_CONDITION_LENGTH } from "@/server/policy/conditions/check";
import { causeOf } from "@/server/policy/conditions/evaluate";
import { stageNamed, type Workflow } from "./definition";
import { environment, evaluate, referencesIn, VARIABLES, type Reference } from "./expressions";
import { outputsOf, STAGE_FACTS } from "./facts";

const CEL_TYPES: Record<string, Parameter["type"]> = {
  string: "text",
  int: "integer",
  double: "number",
  bool: "boolean",
  list: "list",
};

/** What an expression may read. */
export interface Scope {
  workflow: Pick<Workflow, "parameters" | "stages">;
  stages: string[];
  hasItem: boolean;
}

export interface Fault {
  /** Where in the expression. */
  offset: number;
  message: string;
}

/** What is wrong with an expression, as far as that shows before a run. `wanted` is what it has to give. */
export function faultIn(expression: string, scope: Scope, wanted: Parameter | undefined): Fault | undefined {
  if (expression.length > MAX_CONDITION_LENGTH) {
    return { offset: 0, message: `this is longer than ${MAX_CONDITION_LENGTH} characters. Shorten it.` };
  }
  const { type = "", error } = environment().check(expression);
  if (error) {
    const cause = causeOf(error);
    const unknown = /^Unknown variable: (\w+)/.exec(cause)?.[1];
    const fix = unknown ? suggest(unknown, VARIABLES) : "Write a CEL expression.";
    const asText = wanted?.type === "boolean" ? "" : ` Plain text goes in two pairs of quotes: "'text'".`;
    return { offset: error.range?.start ?? 0, message: `${cause}. ${fix}${asText}` };
  }

  const references = referencesIn(expression);
  let gives: Parameter | undefined;
  for (const reference of references) {
    const found = typeOf(reference, scope);
    if (found instanceof Refusal) return { offset: reference.offset, message: found.message };
    if (reference.isWhole) gives = found;
  }
  const known = CEL_TYPES[type.replace(/<.*/, "")];
  gives ??= known && { type: known, required: true };
  const message =
    impossibleComparison(expression, references, scope) ??
    (wanted && (references.length === 0 ? wrongConstant(expression, wanted, gives) : mismatch(gives, wanted)));
  return message === undefined ? undefined : { offset: 0, message };
}

function typeOf({ path }: Reference, { workflow, stages, hasItem }: Scope): Parameter | Refusal {
  const [variable, name, fact, output] = path;
  if (variable === "round") return { type: "integer", required: true };
  if (variable === "item") {
    return hasItem ? { type: "text", required: true } : new Refusal('only "with" has an item, beside "for_each".');
  }
  if (name === undefined) return new Refusal(`name one of the ${variable}, as in ${variable}.NAME.`);
  if (variable === "parameters") return among(workflow.parameters, name, "the workflow has no parameter");

  const names = workflow.stages.map((stage) => stage.name);
  if (!names.includes(name)) {
    const hyphened = names.find((each) => each.startsWith(`${name}-`));
    const fix = hyphened ? `Write stages['${hyphened}'].` : suggest(name, names);
    return new Refusal(`there is no stage ${quote(name)}. ${fix}`);
  }
  if (!stages.includes(name)) return new Refusal(`${quote(name)} does not come before this stage. Add it to "needs".`);
  const outputs = outputsOf(stageNamed(workflow, name));
  if (fact === "outputs" && output !== undefined) return among(outputs, output, `${quote(name)} has no output`);
  if (fact !== undefined && Object.hasOwn(STAGE_FACTS, fact)) return STAGE_FACTS[fact] as Parameter;
  if (fact !== undefined && Object.hasOwn(outputs, fact)) return new Refusal(`write stages.${name}.outputs.${fact}.`);
  if (fact === "outputs") return new Refusal(`name one output, as in stages.${name}.outputs.NAME.`);
  const fix = suggest(fact ?? "", [...Object.keys(STAGE_FACTS), "outputs"]);
  return new Refusal(`${fact === undefined ? "name a fact of the stage" : `a stage has no ${quote(fact)}`}. ${fix}`);
}

function among(declared: Parameters, name: string, lack: string): Parameter | Refusal {
  if (Object.hasOwn(declared, name)) return declared[name] as Parameter;
  const names = Object.keys(declared);
  return new Refusal(`${lack} ${quote(name)}. ${names.length > 0 ? suggest(name, names) : "Declare it first."}`);
}

/** Whether a value of the one type can fill the other. Text is put to the test when the stage starts. */
export function mismatch(gives: Parameter | undefined, wanted: Parameter): string | undefined {
  if (!gives) return undefined;
  const isWords = (type: Parameter["type"]): boolean => type === "text" || type === "choice";
  const fits =
    gives.type === wanted.type ||
    (isWords(gives.type) && isWords(wanted.type)) ||
    (gives.type === "integer" && wanted.type === "number");
  const isCovered = !wanted.options || (gives.options ?? []).every((option) => wanted.options?.includes(option));
  if (fits && isCovered) return undefined;
  return `this gives ${describeType(gives)}, but ${describeType(wanted)} is needed here.`;
}

function wrongConstant(expression: string, wanted: Parameter, gives: Parameter | undefined): string | undefined {
  const result = evaluate(expression, {});
  if ("cause" in result) return `${result.cause}. Write a CEL expression.`;
  const read = readValue(wanted, result.value);
  return mismatch(gives, wanted) ?? (read instanceof Refusal ? read.message : undefined);
}

/** `status == 'faild'` would be false for ever, and nobody would be told. */
function impossibleComparison(expression: string, references: Reference[], scope: Scope): string | undefined {
  for (const reference of references) {
    const type = typeOf(reference, scope);
    const options = type instanceof Refusal || type.type !== "choice" ? undefined : type.options;
    const word = /^\s*[=!]=\s*(["'])([^"'\\]*)\1(?!\s*[+.])/.exec(expression.slice(reference.end))?.[2];
    if (options && word !== undefined && !options.includes(word)) {
      return `${reference.path.join(".")} is never ${quote(word)}. ${suggest(word, options.filter(Boolean))}`;
    }
  }
  return undefined;
}
