import { oneLine } from "@/server/base/visible";
import type { Contract } from "@/server/contract/contract";
import { counted } from "@/server/receipt/figures";
import { totalOf } from "../family";
import { mergedCounts } from "../usage";
import type { Evidence, RecentRun } from "./evidence";

const MAX_LISTED = 6;
const MAX_ITEM_CHARACTERS = 80;

/** Null when there is nothing to say. */
export type Said = string | null;

export function list(items: (string | false | null | undefined)[]): Said {
  const all = [...new Set(items.filter((item) => typeof item === "string"))];
  const shown = all.slice(0, MAX_LISTED).map((item) => oneLine(item, MAX_ITEM_CHARACTERS));
  return [...shown, ...(all.length > MAX_LISTED ? [`and ${all.length - MAX_LISTED} more`] : [])].join(", ") || null;
}

export function some(count: number, noun: string): Said {
  return count > 0 ? counted(count, noun) : null;
}

export function commonest(counts: [string, number][]): Said {
  return list(mergedCounts(counts).map(([name, count]) => `${name} (${count})`));
}

export interface Wording {
  /** What the contracts say, where they agree. Otherwise, how many of them say something. */
  terms(say: (terms: Contract) => Said): Said;
  /** How many of the runs did something. */
  runs(did: (run: RecentRun) => boolean | number, what: string): Said;
  total(count: (run: RecentRun) => number): number;
}

export function wordingFor({ contracts, runs }: Evidence): Wording {
  return {
    terms(say) {
      const said = contracts.flatMap(({ terms }) => say(terms) ?? []);
      if (said.length === 0) return null;
      const isAgreed = new Set(said).size === 1;
      if (isAgreed && said.length === contracts.length) return said[0]!;
      return `${isAgreed ? said[0] : "Set"} in ${said.length} of ${contracts.length} contracts`;
    },
    runs(did, what) {
      const count = runs.filter(did).length;
      return count > 0 ? `${what} in ${count} of ${counted(runs.length, "run")}` : null;
    },
    total: (count) => totalOf(runs, count),
  };
}
