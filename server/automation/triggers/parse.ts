import { childOf } from "@/server/contract/edit";
import { type Finding, type Problem, quote, type Span, toProblems } from "@/server/contract/findings";
import { suggest } from "@/server/contract/nearest";
import { describeType, type Parameters, readValue } from "@/server/contract/parameters";
import { readYaml } from "@/server/contract/parse";
import { readField } from "@/server/contract/read-tree";
import { Refusal } from "@/server/contract/scalar";
import type { TreeNode } from "@/server/contract/yaml-tree";
import { type Definition, definitionOf, eventFields, writtenTriggerSchema } from "./definition";
import { fieldsRead } from "./expressions";
import { MAX_TRIGGER_CHARACTERS } from "./limits";

const START: Span = [0, 0];

/** A fault, with the keys that lead to its place. */
export interface Fault {
  at: string[];
  message: string;
}

export type ParsedTrigger =
  { ok: true; definition: Definition; place(faults: Fault[]): Problem[] } | { ok: false; problems: Problem[] };

/** Bad input never throws: every problem comes back, in line order. */
export function parseTrigger(source: string): ParsedTrigger {
  if (source.length > MAX_TRIGGER_CHARACTERS) {
    const message = `a trigger can be ${MAX_TRIGGER_CHARACTERS} characters long. Shorten it.`;
    return { ok: false, problems: toProblems("", [{ span: START, message }]) };
  }
  const { text, tree, problems } = readYaml(source, "trigger");
  const refused = (findings: Finding[]): ParsedTrigger => ({ ok: false, problems: toProblems(text, findings) });
  if (!tree) return refused(problems);
  if (tree.kind !== "map") {
    return refused([...problems, { span: START, message: 'a trigger is "key: value" lines. Start with "name: ".' }]);
  }
  const reading = readField(tree, writtenTriggerSchema, "trigger");
  const found = reading.problems.map((each) => ({ ...each, message: each.message.replace(/^trigger\./, "") }));
  if (problems.length + found.length > 0) return refused([...problems, ...found]);

  const place = (faults: Fault[]): Problem[] =>
    toProblems(
      text,
      faults.map(({ at, message }) => ({ span: spanAt(tree, at), message })),
    );
  const written = writtenTriggerSchema.parse(reading.value);
  const definition = definitionOf(written);
  const faults = [
    !written.name && fault([], 'the trigger has no "name". Add it.'),
    !written.on && fault([], 'the trigger has no "on". Say there what fires it, such as "on: webhook".'),
    !written.contract && !written.workflow && fault([], 'name the saved "contract" or "workflow" that it starts.'),
    written.contract && written.workflow && fault(["workflow"], "a trigger starts a contract or a workflow, not both."),
    written.workflow && written.unless_passing && fault(["unless_passing"], "only a contract's checks can be tried."),
    ...unknownFields(definition),
  ].filter((each) => typeof each === "object");
  return faults.length > 0 ? { ok: false, problems: place(faults) } : { ok: true, definition, place };
}

/** Where a trigger's values do not fit what it starts. */
export function misfits(definition: Definition, declared: Parameters): Fault[] {
  const { starts, parameters, on } = definition;
  const names = Object.keys(declared);
  const unknown = (["parameters", "with"] as const).flatMap((key) =>
    Object.keys(definition[key])
      .filter((name) => !names.includes(name))
      .map((name) => {
        const fix = names.length > 0 ? suggest(name, names) : "It declares none.";
        return fault([key, name], `the ${starts.kind} has no parameter ${quote(name)}. ${fix}`);
      }),
  );
  const wrong = Object.entries(declared).flatMap(([name, parameter]) => {
    const [isFixed, isMapped] = [Object.hasOwn(parameters, name), Object.hasOwn(definition.with, name)];
    if (isFixed && isMapped) return fault(["with", name], `"${name}" is under "parameters" too. Keep one.`);
    const read = isFixed && readValue(parameter, parameters[name]);
    if (read instanceof Refusal) return fault(["parameters", name], `parameters.${name}: ${read.message}`);
    const isGiven = isFixed || isMapped || parameter.default !== undefined || (eventFields(on)?.includes(name) ?? true);
    if (isGiven || !parameter.required) return [];
    const fix = `Give ${describeType(parameter)} under "parameters" or "with".`;
    return fault([starts.kind], `the ${starts.kind} requires the parameter "${name}". ${fix}`);
  });
  return [...unknown, ...wrong];
}

function unknownFields({ on, when, with: mapped }: Definition): Fault[] {
  const fields = eventFields(on);
  if (!fields) return [];
  const expressions = [
    { at: ["when"], expression: when ?? "" },
    ...Object.entries(mapped).map(([name, expression]) => ({ at: ["with", name], expression })),
  ];
  return expressions.flatMap(({ at, expression }) =>
    fieldsRead(expression)
      .filter((field) => !fields.includes(field))
      .map((field) => fault(at, `this event has no ${quote(field)}. ${suggest(field, fields)}`)),
  );
}

function fault(at: string[], message: string): Fault {
  return { at, message };
}

/** Of the deepest node on the way that exists. */
function spanAt(node: TreeNode, [key, ...rest]: string[]): Span {
  const child = key === undefined ? undefined : childOf(node, key);
  if (child) return spanAt(child, rest);
  return node.kind === "map" ? (node.entries[0]?.key.span ?? node.span) : node.span;
}
