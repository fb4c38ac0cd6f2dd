import { posix } from "node:path";
import type { ClientBase } from "pg";
import { sha256 } from "@/server/base/digest";
import { HOUR_MS } from "@/server/base/durations";
import { plainWords } from "@/server/memory/words";

// A search asks only which receipts have a term. Each filter is turned into terms here, for filing and for asking alike.

export type TermKind = "word" | "project" | "verdict" | "review" | "agent" | "path" | "hours";

/** The term that every receipt has. */
export const EVERY = "every";

const MAX_VALUE_CHARACTERS = 200;
/** Spans of 1, 16, 256… hours. Any period is then a few dozen of them. */
const SPANS = [1, 16, 256, 4096, 65_536, 1_048_576];
const LAST_HOUR = 16 * 1_048_576 - 1;

/** Postgres can store neither NUL nor half a surrogate pair, and can index no long key. */
export function term(kind: TermKind, value: string): string {
  const isPlain = value.length <= MAX_VALUE_CHARACTERS && !/[\0\p{Cs}]/u.test(value);
  return isPlain ? `${kind}:${value}` : `${kind}#${sha256(JSON.stringify(value))}`;
}

export function agentTerm(name: string): string {
  return term("agent", name.toLowerCase());
}

/** A file is found by its path, by each folder above it, by its name and by its extension. */
export function termsOfPath(path: string): string[] {
  const parts = path.normalize().split("/");
  const name = parts.at(-1) ?? "";
  const folders = parts.map((_, index) => parts.slice(0, index + 1).join("/"));
  const [, ...suffixes] = name.split(".");
  const extensions = suffixes.map((_, index) => `*.${suffixes.slice(index).join(".")}`);
  return [...folders, name, ...extensions].map((each) => term("path", each));
}

/** `./src/`, `src/**` and `src` are the same folder. The workspace itself is no filter. */
export function pathTerm(asked: string): string {
  const path = posix.normalize(asked.normalize()).replace(/^(\*\*\/|\/)|\/(\*\*)?$/g, "");
  return ["", ".", "**"].includes(path) ? EVERY : term("path", path);
}

const hourOf = (ms: number): number => Math.min(Math.max(Math.floor(ms / HOUR_MS), 0), LAST_HOUR);
const spanTerm = (span: number, hour: number): string => term("hours", `${span}:${Math.floor(hour / span)}`);

export function termsOfTime(ms: number): string[] {
  return SPANS.map((span) => spanTerm(span, hourOf(ms)));
}

/** The fewest spans that cover the period's hours. A receipt of those hours has exactly one of them. */
export function termsOfPeriod(fromMs: number, toMs: number): string[] {
  const terms: string[] = [];
  for (let hour = hourOf(fromMs), end = hourOf(toMs) + 1; hour < end;) {
    const span = SPANS.findLast((each) => hour % each === 0 && hour + each <= end) ?? 1;
    terms.push(spanTerm(span, hour));
    hour += span;
  }
  return terms;
}

const distinctWords = (text: string): string[] => [...new Set(plainWords(text).split(" "))].filter(Boolean);
const unjoined = (text: string): string => text.replace(/[_.-]/g, " ");

/** "GitHub-hosted" is filed under git, hub, hosted, github and githubhosted. */
export function wordsToFile(text: string): string[] {
  return distinctWords(`${text} ${unjoined(text)}`);
}

/** Each must be there, so a name is asked for as it is written, and not by its parts too. */
export function wordsToFind(text: string): string[] {
  return distinctWords(unjoined(text).toLowerCase());
}

/** The term of each word, by its English stem. Postgres gives none for a word such as "not", which then stays as it is. */
export async function wordTerms(sql: Pick<ClientBase, "query">, words: string[]): Promise<Map<string, string>> {
  if (words.length === 0) return new Map();
  const { rows } = await sql.query<{ word: string; stem: string }>(
    "SELECT word, coalesce((ts_lexize('english_stem', word))[1], word) AS stem FROM unnest($1::text[]) AS word",
    [words],
  );
  return new Map(rows.map(({ word, stem }) => [word, term("word", stem)]));
}
