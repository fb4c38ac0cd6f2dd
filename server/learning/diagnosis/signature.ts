import { oneLine } from "@/server/base/visible";
import { survey } from "@/server/policy/invocations";
import { isKnown } from "@/server/policy/shell-words";

export const SIGNATURE_CHARACTERS = 160;
/** Text is cut to this before any pattern reads it. */
const READ_CHARACTERS = 1000;
const MAX_PROGRAMS = 3;

/** What differs between two tellings of one failure. Earlier patterns hold what later ones would tear apart. */
const VARYING: [RegExp, string][] = [
  [/\bhttps?:\/\/\S+/g, "<url>"],
  [/(?<![\w.-])(?:\/private)?\/(?:tmp|var\/tmp|var\/folders|dev\/shm)\/[^\s"'`),;]*/g, "<tmp>"],
  [/\b\d{4}-\d\d-\d\d(?:[t ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:z|[+-]\d\d:?\d\d)?)?|\b\d\d?:\d\d(?::\d\d)?\b/g, "<time>"],
  [/\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/g, "<id>"],
  [/\b[a-z]{2,5}_(?:(?=[a-z]*\d)[a-z\d]{8,}|[a-hjkmnp-tv-z]{14})\b/g, "<id>"],
  [/\b(?:0x[\da-f]+|(?=[a-f]*\d)[\da-f]{7,})\b/g, "<id>"],
  [/(?<![a-z\d])\d+(?:[.,]\d+)*/g, "<n>"],
];

/** Programs whose first word says what they do. Any other's arguments belong to the task. */
const WITH_SUBCOMMANDS = new Set(
  "apt apt-get bun bundle cargo deno docker dotnet git go gradle make mvn npm npx pip pip3 pnpm poetry uv yarn".split(
    " ",
  ),
);
/** Programs that only stand around the one that matters. */
const PLUMBING = new Set("bash cd echo env export head set sh sleep tail tee time timeout true".split(" "));

/** On one line, and with no half of a surrogate pair, which Postgres refuses. */
export function plain(text: string, limit: number): string {
  return oneLine(text.slice(0, 4 * limit).replace(/\p{Cs}/gu, ""), limit);
}

/** The text in lower case, with a placeholder for each id, time, number, address and temporary path. */
export function normalise(text: string): string {
  const lower = plain(text, READ_CHARACTERS).toLowerCase();
  const steady = VARYING.reduce((so, [pattern, placeholder]) => so.replace(pattern, placeholder), lower);
  return oneLine(steady.replace(/[\s.!]+$/, ""), SIGNATURE_CHARACTERS);
}

/** What a shell script runs, such as `npm test` for `cd app && CI=1 npm test -- a.js | tail`. */
export function programsOf(script: string): string[] {
  const all = survey(script).invocations.map(({ program, args }) => {
    const words = args.filter(isKnown).filter((word) => /^[a-z][a-z:-]*$/.test(word));
    const count = WITH_SUBCOMMANDS.has(program) ? 1 + Number(words[0] === "run" && program !== "go") : 0;
    return [program, ...words.slice(0, count)].join(" ");
  });
  const telling = all.filter((program) => !PLUMBING.has(program));
  return [...new Set(telling.length > 0 ? telling : all)].slice(0, MAX_PROGRAMS);
}
