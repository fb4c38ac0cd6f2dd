import type { TestCase } from "@/server/run/evidence";
import { SEPARATOR } from "./cases";

const GO_TEST = /^(?:Test|Example|Fuzz)\w*$/;

/** What differs from run to run, most specific first. A small plain number is never masked. */
const VOLATILE: RegExp[] = [
  /(?:\/private)?(?:\/var\/folders|\/var\/tmp|\/tmp|\/dev\/shm)\/[^\s'"`)\],]*|[A-Z]:\\\S{0,100}\\Temp\\[^\s'"`)\],]*/g,
  /(?<![\da-f])[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/gi,
  /\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? )?(?:\d\d? (?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)|(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) \d\d?,?)\b/g,
  /(?<!\d)(?:\d{4}[-/]\d\d[-/]\d\d(?:T\d\d-\d\d-\d\d(?:[-.]\d+)?)?|\d\d?[/.]\d\d?[/.]\d{4})/g,
  /(?<!\d)\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: [AP]M)?(?!\d)/g,
  /(?<![a-z\d.])\d+(?:\.\d+)?[ _]?(?:ns|[µu]s|ms|s|secs?|seconds?|milliseconds?)(?![a-z\d])/gi,
  /(?<=(?:localhost|\d\.\d{1,3}|\]):)\d{2,5}(?!\d)|(?<=:)\d{5}(?!\d)|(?<=(?<![a-z])(?:port|pid|seed)[ _:=]{1,2})\d{3,}/gi,
  /0x[\da-f]{6,}|(?<![a-z\d])(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{7,}(?![a-z\d])|\d{8,}|\btmp[a-z\d_]{8}\b/gi,
  /\(line \d+\)/g,
];

/** The name with its times, dates, durations, ports, random ids and temporary paths masked. */
export function maskedName(name: string): string {
  const masked = VOLATILE.reduce((text, pattern) => text.replace(pattern, "\0"), name);
  return masked.replace(/[A-Za-z\d]{8,}/g, (word) => (looksRandom(word) ? "\0" : word));
}

/** Letters and digits that alternate more than they do in `sha256sum` or `TestBase64V2`. */
function looksRandom(word: string): boolean {
  return (word.match(/\d[A-Za-z]/g)?.length ?? 0) >= 2 && !/[A-Z][a-z]{3}/.test(word.slice(0, 4));
}

/** Splits at " > ", but not inside the parameters that end a name. */
function partsOf(name: string): string[] {
  const parameters = name.endsWith("]") ? name.search(/(?<=\w)\[/) : -1;
  const parts = (parameters < 0 ? name : name.slice(0, parameters)).split(SEPARATOR);
  return parameters < 0 ? parts : [...parts.slice(0, -1), `${parts.at(-1)}${name.slice(parameters)}`];
}

function withoutParameters(name: string): string {
  return /^([\w.:/#$ >\\-]*\w)(?:\[.*\]|\(.*\)(?:\[\d+\])?| with data set .*)$/s.exec(name)?.[1] ?? name;
}

/** The name of the Go test function, for it and its subtests. */
function goFunction(parts: string[]): string | undefined {
  const [first = "", second = ""] = parts;
  const [name = ""] = second.split("/");
  // A Python class may be called TestX too, but it follows a file or holds methods called test_x.
  const isGo = GO_TEST.test(name) && !/\.py$|\s/.test(first) && parts.slice(1).every((part) => !/^test|\s/.test(part));
  return isGo ? name : undefined;
}

/** The part of the name that is written in the test's source file. */
export function leafName(test: TestCase): string {
  const parts = partsOf(test.name);
  const last = parts.at(-1) ?? "";
  if (test.wholeFile) return last;
  const bare = withoutParameters(last);
  return goFunction(parts) ?? (/^\w+(?:(?:::|\.)\w+)*$/.test(bare) ? (bare.split(/::|\./).at(-1) ?? bare) : last);
}

/**
 * Whether `name` is the test's full name, its last parts, or its id as pytest, JUnit, Go or Cargo writes it.
 * As in those runners, an id with no parameters names every variant of the test.
 */
export function isNamed(test: TestCase, name: string): boolean {
  const wanted = name.replace(/\s+/g, " ").trim();
  if (wanted === "") return false;
  const parts = partsOf(test.name);
  if (test.name === wanted || test.name.endsWith(`${SEPARATOR}${wanted}`) || goFunction(parts) === wanted) return true;
  const last = parts.at(-1) ?? "";
  const isIdentifier = /^[\w.:/$]+$/.test(withoutParameters(last));
  if (!isIdentifier && !wanted.includes("::")) return false;
  const id = asId(wanted);
  return [test.name, withoutParameters(test.name)].some((each) => `.${asId(each)}`.endsWith(`.${id}`));
}

/** `tests/test_a.py::TestB::test_c[x]` and `tests.test_a.TestB > test_c[x]` give the same id. */
function asId(name: string): string {
  const bracket = name.includes("[") ? name.indexOf("[") : name.length;
  const path = name
    .slice(0, bracket)
    .replace(/^\.\//, "")
    .replace(/\.py(?=::| > |$)/, "");
  return path.replace(/ > |::|[/#\\]/g, ".") + name.slice(bracket);
}
