import { quoted } from "../findings";
import type { Document } from "./outline";
import type { SourceData } from "./source-data";

/** Addresses, dates, times, versions and ordinals, whose digits are no quantities. */
const NOT_A_FIGURE =
  /(https?:\/\/|www\.)\S+|\b\d{4}-\d\d(-\d\d)?\b|\b\d\d?:\d\d\b|\b\d{1,9}(\.\d{1,9}){2,3}\b|\b\d{1,9}(st|nd|rd|th)\b/g;
const FIGURE =
  /(?<![\p{sc=Latin}\d.]|\p{sc=Latin}-)(?:(?<![\d%])([-−])[$€£¥]?)?(\d{1,3}(?:,\d{3}){1,9}(?!\d)|\d+|(?=\.\d))(?:\.(\d+))?(\s?%|\s?per ?cent\b|\s(?:thousand|million|billion|trillion)\b|(?:[kK]|M|B|bn)\b)?/gu;
const SCALES: Record<string, number> = {
  k: 1e3,
  thousand: 1e3,
  m: 1e6,
  million: 1e6,
  b: 1e9,
  bn: 1e9,
  billion: 1e9,
  trillion: 1e12,
};

export interface Figure {
  written: string;
  value: number;
  /** What its last digit stands for. */
  step: number;
  percent: boolean;
}

export function figuresIn(text: string): Figure[] {
  return [...text.replace(NOT_A_FIGURE, " ").matchAll(FIGURE)].map(
    ([written, minus, whole = "", part = "", unit = ""]) => {
      const scale = SCALES[unit.trim().toLowerCase()] ?? 1;
      const value = Number(`${minus ? "-" : ""}0${whole.replaceAll(",", "")}.${part}`) * scale;
      return { written, value, step: scale / 10 ** part.length, percent: /%|per/.test(unit) };
    },
  );
}

export function figureFaults({ path, blocks }: Document, data: SourceData, others: number[]): string[] {
  return blocks.flatMap(({ line, text, kind, footnote }) => {
    if (footnote !== undefined) return [];
    const label = kind === "tableRow" ? (text.split("\t")[0] ?? "").trim() : "";
    const ofRow = data.byLabel.get(label.toLowerCase());
    const where = ofRow ? `for ${quoted(label)} in ${data.name}` : `in ${data.name}`;
    return figuresIn(ofRow ? text.slice(text.indexOf("\t")) : text)
      .filter((figure) => !others.includes(figure.value) && !isAmong(figure, ofRow ?? data.numbers))
      .map(({ written }) => `${path}:${line} has the figure ${quoted(written)}, and no number ${where} rounds to it.`);
  });
}

/** Without a sign it may stand for a fall ("down 3%"), and a percentage may be stored as a fraction. */
function isAmong({ value, step, percent }: Figure, sorted: number[]): boolean {
  const near = (target: number, distance: number): boolean => {
    const slack = distance * (1 + 1e-9);
    return Math.abs((sorted[firstAtLeast(sorted, target - slack)] ?? Infinity) - target) <= slack;
  };
  return (value < 0 ? [value] : [value, -value]).some(
    (signed) => near(signed, step / 2) || (percent && near(signed / 100, step / 200)),
  );
}

function firstAtLeast(sorted: number[], least: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] ?? Infinity) < least) low = middle + 1;
    else high = middle;
  }
  return low;
}
