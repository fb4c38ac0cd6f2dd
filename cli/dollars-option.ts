import { InvalidArgumentError } from "commander";
import { dollarsIn } from "@/server/base/amounts";

/** As a contract reads `usd`, and `5.` too. NaN when it is no amount. */
export function typedDollars(text: string): number {
  return dollarsIn(text.trim().replace(/(?<=\d)\.$/, "")) ?? NaN;
}

/** An option's parser. With no `least`, any amount above 0 will do. */
export function dollars(least?: number): (text: string) => number {
  return (text) => {
    const usd = typedDollars(text);
    if (least === undefined ? usd > 0 : usd >= least) return usd;
    const range = least === undefined ? "above 0" : `from ${least}`;
    throw new InvalidArgumentError(`Give US dollars ${range}, such as 5 or 0.50, with no thousands separator.`);
  };
}
