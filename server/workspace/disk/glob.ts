import type { RawPath } from "../paths";

// Glob libraries compile to regular expressions, which backtrack for hours on `*a*a*a*a*a*a*a*a*b`. The agent writes
// these patterns and the worker matches them, so matching here takes at most pattern length times path length.

const ANY_RUN = Symbol("any run");
type Step<Item> = typeof ANY_RUN | ((item: Item) => boolean);

const NAMED_CLASSES = new Map<string, RegExp>([
  ["alnum", /[a-z0-9]/i],
  ["alpha", /[a-z]/i],
  ["blank", /[ \t]/],
  ["cntrl", /[^ -~\x80-\xff]/],
  ["digit", /[0-9]/],
  ["graph", /[!-~]/],
  ["lower", /[a-z]/],
  ["print", /[ -~]/],
  ["punct", /[!-/:-@[-`{-~]/],
  ["space", /[ \t\n\r]/],
  ["upper", /[A-Z]/],
  ["xdigit", /[0-9a-f]/i],
]);

/** Compiles a pattern in git's dialect to a test of a path's names. A malformed pattern matches nothing. */
export function compileGlob(pattern: RawPath): (names: RawPath[]) => boolean {
  const parts = splitAtSlashes(pattern);
  const steps = parts.flatMap((part, index): Step<RawPath>[] => {
    if (!/^\*\*+$/.test(part)) return [compileName(part)];
    return index === parts.length - 1 ? [() => true, ANY_RUN] : [ANY_RUN];
  });
  return (names) => matches(steps, names);
}

/** A slash inside a set, as in `[^/]`, separates nothing. */
function splitAtSlashes(pattern: RawPath): RawPath[] {
  const parts: RawPath[] = [];
  let start = 0;
  for (let at = 0; at < pattern.length; at++) {
    const end = at;
    if (pattern[at] === "[") {
      at = compileSet(pattern, at + 1)?.end ?? pattern.length;
      continue;
    }
    if (pattern[at] === "\\") at++;
    if (pattern[at] !== "/") continue;
    parts.push(pattern.slice(start, end));
    start = at + 1;
  }
  return [...parts, pattern.slice(start)];
}

function compileName(pattern: RawPath): (name: RawPath) => boolean {
  if (!/[*?[\\]/.test(pattern)) return (name) => name === pattern;
  const steps: Step<string>[] = [];
  for (let at = 0; at < pattern.length; at++) {
    if (pattern[at] === "*") steps.push(ANY_RUN);
    else if (pattern[at] === "?") steps.push(() => true);
    else if (pattern[at] === "[") {
      const set = compileSet(pattern, at + 1);
      if (!set) return () => false;
      steps.push(set.test);
      at = set.end;
    } else {
      const literal = pattern[at] === "\\" ? pattern[++at] : pattern[at];
      steps.push((character) => character === literal);
    }
  }
  return (name) => matches(steps, name);
}

/** Reads from just after a `[` to its `]`, whose position is `end`. */
function compileSet(
  pattern: RawPath,
  start: number,
): { test: (character: string) => boolean; end: number } | undefined {
  const negated = pattern[start] === "!" || pattern[start] === "^";
  const first = negated ? start + 1 : start;
  const members: ((character: string) => boolean)[] = [];
  let at = first;
  const take = (): string => (pattern[at] === "\\" ? pattern[(at += 2) - 1] : pattern[at++]) ?? "";
  while (at === first || pattern[at] !== "]") {
    if (at >= pattern.length) return undefined;
    const named = /^\[:([a-z]*):\]/.exec(pattern.slice(at, at + "[:xdigit:]".length));
    if (named) {
      const namedClass = NAMED_CLASSES.get(named[1] ?? "");
      if (!namedClass) return undefined;
      members.push((character) => namedClass.test(character));
      at += named[0].length;
      continue;
    }
    const low = take();
    const isRange = pattern[at] === "-" && pattern[at + 1] !== "]";
    if (isRange) at++;
    const high = isRange ? take() : low;
    members.push((character) => character === low || (character >= low && character <= high));
  }
  return { test: (character) => members.some((member) => member(character)) !== negated, end: at };
}

/** On a mismatch, only the latest run of "anything" has to grow: an earlier one could not do better. */
function matches<Item>(steps: Step<Item>[], items: ArrayLike<Item>): boolean {
  let step = 0;
  let item = 0;
  let runStep = -1;
  let runEnd = 0;
  while (item < items.length) {
    const test = steps[step];
    if (test === ANY_RUN) {
      runStep = step++;
      runEnd = item;
    } else if (test?.(items[item] as Item)) {
      step++;
      item++;
    } else if (runStep === -1) return false;
    else {
      step = runStep + 1;
      item = ++runEnd;
    }
  }
  while (steps[step] === ANY_RUN) step++;
  return step === steps.length;
}
