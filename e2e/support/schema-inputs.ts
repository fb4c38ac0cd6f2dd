import { z } from "zod";

/** Tried in turn for a field that has no sample of its own, until its schema takes one. */
const GUESSES = [
  1,
  true,
  "sample",
  "a".repeat(64),
  "sample@example.test",
  "2026-01-01",
  "2026-01-01T00:00:00Z",
  "1d",
  100,
  {},
];

const NAMES_SOMETHING = /^(id|ids|a|b|project|upload|.+Ids?)$/;
const NOT_A_RECORD = new Set(["lastEventId"]);

/** The one object that a procedure's input parsers make up. */
function shapeOf(procedure) {
  return Object.assign({}, ...procedure._def.inputs.map((schema) => innermost(schema).shape));
}

function innermost(schema) {
  const inner = schema.def.innerType ?? schema.def.in;
  return inner ? innermost(inner) : schema;
}

const isOptional = (schema) => schema.safeParse(undefined).success;
const accepts = (procedure, input) => procedure._def.inputs.every((schema) => schema.safeParse(input).success);

function valueFor(name, schema, samples) {
  const { def, shape, options = [], values = [] } = innermost(schema);
  const own = () => {
    if (shape) return [objectFor(shape, samples), objectFor(shape, samples, Object.keys(shape))];
    if (def.type === "array") return [[valueFor(name.replace(/s$/, ""), def.element, samples)], []];
    return def.type === "union" ? options.map((option) => valueFor(name, option, samples)) : [...options, ...values];
  };
  return [...(samples[name] ?? []), ...own(), ...GUESSES].find((value) => schema.safeParse(value).success);
}

function objectFor(shape, samples, optional = []) {
  const fields = Object.entries(shape).filter(([name, schema]) => optional.includes(name) || !isOptional(schema));
  return Object.fromEntries(fields.map(([name, schema]) => [name, valueFor(name, schema, samples)]));
}

/** The smallest input that the procedure accepts with the fields `also`. `samples` lists values by field name. */
export function inputFor(procedure, samples, also = []) {
  const shape = shapeOf(procedure);
  const tries = [[], ...Object.keys(shape).map((name) => [name])].map((more) =>
    objectFor(shape, samples, [...also, ...more]),
  );
  const found = tries.find((input) => accepts(procedure, input));
  if (found) return found;
  const { error } = procedure._def.inputs.map((schema) => schema.safeParse(tries[0])).find(({ success }) => !success);
  throw new Error(`No input was found. Add a sample for:\n${z.prettifyError(error)}`);
}

/** The fields through which a caller names something that is stored, with the field at the top that holds each. */
export function idFieldsOf(procedure) {
  return Object.entries(shapeOf(procedure)).flatMap(([top, schema]) =>
    namesIn(top, schema).map((name) => ({ name: name.replace(/s$/, ""), top, isRequired: !isOptional(schema) })),
  );
}

function namesIn(name, schema) {
  const { def, shape } = innermost(schema);
  if (def.type === "array") return namesIn(name, def.element);
  if (shape) return Object.entries(shape).flatMap(([inner, part]) => namesIn(inner, part));
  return NAMES_SOMETHING.test(name) && !NOT_A_RECORD.has(name) ? [name] : [];
}

export const takes = (procedure, field) => field in shapeOf(procedure);
