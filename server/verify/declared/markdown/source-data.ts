import { parse } from "csv-parse/sync";
import { messageOf } from "@/server/base/errors";
import type { DeclaredContext } from "../context";
import { Concluded } from "../findings";
import { readFromBase } from "../reading";

const NUMBER = /^([-−]?)[$€£¥]?(\d{1,3}(?:,\d{3})+|\d*)(\.\d+)?\s?%?$/;
const YEAR = /\b(?:19|20)\d\d\b/g;

export interface SourceData {
  name: string;
  /** In rising order. */
  numbers: number[];
  /** For each text in the data, in lower case: the numbers of the records that have it, in rising order. */
  byLabel: Map<string, number[]>;
}

export async function readSourceData(context: DeclaredContext, paths: string[]): Promise<SourceData> {
  const data: SourceData = { name: paths.join(" or "), numbers: [], byLabel: new Map() };
  for (const path of paths) {
    for (const record of recordsOf(path, await readFromBase(context, path))) {
      const numbers = record.flatMap(numbersOf);
      for (const number of numbers) data.numbers.push(number);
      for (const label of new Set(record.map((cell) => String(cell).trim().toLowerCase()))) {
        if (numbers.length === 0 || NUMBER.test(label)) continue;
        const known = data.byLabel.get(label) ?? [];
        for (const number of numbers) known.push(number);
        data.byLabel.set(label, known);
      }
    }
  }
  for (const numbers of [data.numbers, ...data.byLabel.values()]) numbers.sort((a, b) => a - b);
  return data;
}

/** A CSV row, or the plain values of a JSON object or array. */
function recordsOf(path: string, text: string): unknown[][] {
  try {
    if (!/\.json$/i.test(path)) {
      const [header = ""] = text.split("\n", 1);
      const delimiter = /\.tsv$/i.test(path) ? "\t" : header.includes(";") && !header.includes(",") ? ";" : ",";
      return parse(text, { delimiter, relax_column_count: true, skip_empty_lines: true });
    }
    const containers: object[] = [[JSON.parse(text)]];
    const records: unknown[][] = [];
    for (const container of containers) {
      const values: unknown[] = Object.values(container);
      for (const value of values) if (typeof value === "object" && value) containers.push(value);
      records.push(values.filter((value) => typeof value !== "object"));
    }
    return records;
  } catch (error) {
    throw new Concluded("no_evidence", `${path} in the base cannot be read: ${messageOf(error)}.`);
  }
}

/** A cell that is no number may still name a year, as a date does. */
function numbersOf(cell: unknown): number[] {
  if (typeof cell === "number") return [cell];
  const [, minus, whole = "", part = ""] = NUMBER.exec(String(cell).trim()) ?? [];
  if (whole || part) return [Number(`${minus ? "-" : ""}${whole.replaceAll(",", "")}${part}`)];
  return (String(cell).match(YEAR) ?? []).map(Number);
}
