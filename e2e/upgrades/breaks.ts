import { branchesOf, COMPONENTS, schemaIn } from "@/server/api/rest/schema";

const LOWER_BOUNDS = ["minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"];
const UPPER_BOUNDS = ["maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"];

/** What a program written against `released` would miss in `current`, a sentence each. An addition is no break. */
export function breaksOf(released, current) {
  const gone = released.facts.filter((fact) => !current.facts.includes(fact)).map((fact) => `${fact}: is gone`);
  const changed = ["takes", "gives"].flatMap((side) =>
    Object.entries(released[side]).flatMap(([name, was]) => {
      const now = current[side][name];
      if (!now) return [`${name}: is gone`];
      const compare = comparer(side, resolver(was, released.named), resolver(now, current.named));
      return compare(was, now).map(({ path, problem }) => `${[name, path.join(".")].join(" ").trim()}: ${problem}`);
    }),
  );
  return [...new Set([...gone, ...changed])];
}

/** Gives a schema's alternatives, with references followed and each listed value as one of its own. */
function resolver(root, named) {
  const targetOf = ($ref) => {
    if ($ref.startsWith(COMPONENTS)) return named[$ref.slice(COMPONENTS.length)];
    return $ref
      .split("/")
      .slice(1)
      .reduce((schema, key) => schema?.[key], root);
  };
  const alternativesOf = (schema) =>
    branchesOf(schema).flatMap((branch) => {
      if (branch.$ref) return alternativesOf(schemaIn(targetOf(branch.$ref)));
      if (branch.allOf?.length === 1) return alternativesOf(branch.allOf[0]);
      return branch.enum?.map((value) => ({ type: branch.type, const: value })) ?? [branch];
    });
  return alternativesOf;
}

function comparer(side, before, after) {
  const known = new Map();
  const here = (problem) => ({ path: [], problem });
  const below = (key, found) => found.map(({ path, problem }) => ({ path: [key, ...path], problem }));

  function compare(was, now) {
    const pairs = known.get(was) ?? known.set(was, new Map()).get(was);
    // A schema that holds itself meets its own comparison, still open, and finds nothing new there.
    if (!pairs.has(now)) pairs.set(now, []).set(now, compareAlternatives(was, now));
    return pairs.get(now);
  }

  function compareAlternatives(was, now) {
    const [olds, news] = [before(was), after(now)];
    const found = olds.flatMap((old) => {
      const tries = news.filter((each) => isSameKind(old, each)).map((each) => compareAlike(old, each));
      return tries.toSorted((one, other) => one.length - other.length)[0] ?? [here(`${nameOf(old)} is gone`)];
    });
    if (side === "takes") {
      const isKept = !("default" in was) || JSON.stringify(was.default) === JSON.stringify(now.default);
      return isKept ? found : [...found, here(`the default is no longer ${JSON.stringify(was.default)}`)];
    }
    const strangers = news.filter((each) => !olds.some((old) => !old.type || isWithin(each.type, old.type)));
    return [...found, ...strangers.map(({ type = "anything" }) => here(`may now be ${type}`))];
  }

  function isSameKind(old, now) {
    if (!isWithin(old.type, now.type) || ("const" in now && now.const !== old.const)) return false;
    const [field, value] = tagOf(old) ?? [];
    const tag = now.properties?.[field];
    return !tag || after(tag).some((each) => !("const" in each) || each.const === value);
  }

  /** The field and the value that tell an object from the others of its union. */
  function tagOf({ properties = {}, required = [] }) {
    const values = required.map((name) => [name, before(schemaIn(properties[name]))]);
    const [field, [only] = []] = values.find(([, all]) => all.length === 1 && "const" in all[0]) ?? [];
    return field && [field, only.const];
  }

  function nameOf(schema) {
    if ("const" in schema) return `the value ${JSON.stringify(schema.const)}`;
    return tagOf(schema) ? `the kind ${JSON.stringify(tagOf(schema)[1])}` : `the type ${schema.type ?? "any"}`;
  }

  function compareAlike(old, now) {
    if ("const" in old || !now.type) return [];
    const inner = (key, name) =>
      typeof now[key] === "object" && old[key] ? below(name, compare(schemaIn(old[key]), schemaIn(now[key]))) : [];
    return [
      ...(side === "takes" ? tightenings(old, now).map(here) : []),
      ...compareFields(old, now),
      ...inner("items", "[]"),
      ...inner("additionalProperties", "*"),
      ...inner("propertyNames", "(keys)"),
    ];
  }

  function compareFields(old, now) {
    const fields = Object.entries(old.properties ?? {}).flatMap(([name, was]) => {
      const field = now.properties?.[name];
      return below(name, field ? compare(schemaIn(was), schemaIn(field)) : [here("is gone")]);
    });
    const [more, fewer, problem] = side === "takes" ? [now, old, "is now required"] : [old, now, "may now be missing"];
    const moved = (more.required ?? []).filter((name) => now.properties?.[name] && !fewer.required?.includes(name));
    return [...fields, ...moved.map((name) => ({ path: [name], problem }))];
  }

  return compare;
}

function isWithin(type, wider) {
  return !wider || type === wider || (type === "integer" && wider === "number");
}

/** Whether one pattern matches all that another does cannot be told, so any new one counts. */
function tightenings(old, now) {
  const tighter = [
    ...LOWER_BOUNDS.filter((key) => now[key] > (old[key] ?? -Infinity)),
    ...UPPER_BOUNDS.filter((key) => now[key] < (old[key] ?? Infinity)),
    ...["pattern", "format", "multipleOf"].filter((key) => key in now && now[key] !== old[key]),
  ];
  const isClosed = now.additionalProperties === false && old.additionalProperties !== false;
  return [...tighter.map((key) => `${key} is now ${now[key]}`), ...(isClosed ? ["other keys are now refused"] : [])];
}
