import type { Args } from "@/server/contract/tools";
import { faultIn } from "./conditions/check";

const MAX_VALUES = 20;
/** Arguments that are written afresh for each call, and say neither where it goes nor how much it moves. */
const PROSE = /^(subject|title|body|text|message|content|description|note|comment|memo|reason|old|new)$/i;
/** A number that names something has no "smaller, so safer". */
const QUANTITY = /amount|total|price|cost|cents|sum|count|quantity|qty|limit|size|timeout/i;

export interface Envelope {
  /** CEL that holds for the given calls and for little else, and that cannot fail. */
  when: string;
  /** The arguments that it leaves free. */
  unbounded: string[];
}

/** Bounds amounts by the largest that was seen, and other arguments by the values seen. Undefined if they vary too much. */
export function envelopeOf(calls: Args[]): Envelope | undefined {
  const names = [...new Set(calls.flatMap(Object.keys))].toSorted();
  const unbounded = names.filter((name) => PROSE.test(name));
  const terms = [`args.all(name, name in ${JSON.stringify(names)})`];
  for (const name of names.filter((each) => !unbounded.includes(each))) {
    const values = calls.filter((args) => Object.hasOwn(args, name)).map((args) => args[name]);
    const key = JSON.stringify(name);
    const bound = boundOf(/^[a-z]\w*$/i.test(name) ? `args.${name}` : `args[${key}]`, values, QUANTITY.test(name));
    if (!bound) return undefined;
    terms.push(values.length === calls.length ? `${key} in args && ${bound}` : `(!(${key} in args) || ${bound})`);
  }
  const when = terms.join(" && ");
  return faultIn(when) ? undefined : { when, unbounded };
}

function boundOf(argument: string, values: unknown[], isQuantity: boolean): string | undefined {
  if (isQuantity && values.every((value) => typeof value === "number")) {
    const [least, most] = [Math.min(0, ...values), Math.max(...values)];
    return `type(${argument}) == double && ${argument} >= ${least} && ${argument} <= ${most}`;
  }
  const distinct = [...new Set(values.map((value) => JSON.stringify(value)))].toSorted();
  return distinct.length <= MAX_VALUES ? `${argument} in [${distinct.join(", ")}]` : undefined;
}
