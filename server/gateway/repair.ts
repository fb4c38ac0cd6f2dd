import { oneLine } from "@/server/base/visible";
import { nearest } from "@/server/contract/nearest";
import type { Args } from "@/server/contract/tools";

const MAX_FIELDS = 6;
const SCHEMA_CHARACTERS = 400;
const MAX_NAME_CHARACTERS = 200;

/** The name that an unknown one is likely a slip for, as a sentence to follow another. */
export function didYouMean(name: string, known: string[]): string {
  if (name.length > MAX_NAME_CHARACTERS) return "";
  const snake = name.replace(/(?<=[a-z])(?=[A-Z])/g, "_");
  const found = nearest(snake, known) ?? known.find((each) => name.endsWith(each) || each.endsWith(`_${name}`));
  return found ? ` Did you mean "${oneLine(found)}"?` : "";
}

/** What it takes to repair a call: the schema of each field at fault, and the field that a stray one may stand for. */
export function repairHints(schema: Args, args: Args, faults: string[]): string {
  const { properties, required } = schema;
  if (typeof properties !== "object" || properties === null) return "";
  const names = Object.keys(properties);
  const lacking = names.filter((name) => !Object.hasOwn(args, name));
  const isAtFault = (name: string): boolean =>
    faults.some((fault) => fault.startsWith(`${name}:`) || fault.startsWith(`${name}.`)) ||
    (lacking.includes(name) && Array.isArray(required) && required.includes(name));
  const fields = Object.entries(properties)
    .filter(([name]) => isAtFault(name))
    .map(([name, field]) => `The schema of "${oneLine(name, 80)}": ${oneLine(withoutProse(field), SCHEMA_CHARACTERS)}`);
  const strays = Object.keys(args)
    .filter((name) => !names.includes(name))
    .slice(0, MAX_FIELDS)
    .map((name) => `"${oneLine(name, 80)}" is not among its fields.${didYouMean(name, lacking)}`);
  const all = strays.length > 0 ? [`Its fields: ${oneLine(names.join(", "), SCHEMA_CHARACTERS)}.`] : [];
  return [...fields.slice(0, MAX_FIELDS), ...strays, ...all].map((line) => `\n${line}`).join("");
}

/** An outside tool's own words must not come back as Belay's. */
function withoutProse(field: unknown): string {
  return JSON.stringify(field, (key, value: unknown) =>
    typeof value === "string" && ["description", "title", "$comment"].includes(key) ? undefined : value,
  );
}
