import picomatch from "picomatch";
import type { Contract } from "@/server/contract/contract";
import { pathsOf, type Change } from "@/server/run/values";

export interface Violation {
  path: string;
  clause: "scope" | "protect";
}

// The `s` flag lets `**` cross a newline in a name.
const OPTIONS = { dot: true, flags: "s", nonegate: true, windows: false, keepQuotes: true };

/**
 * Whether a path from the workspace's root matches one of the patterns and none of the `!` ones, in any order.
 * `!` patterns alone match everything else. A path that leaves the workspace never matches.
 */
export function pathMatcher(patterns: string[]): (path: string) => boolean {
  const included = patterns.filter((pattern) => !isExclusion(pattern)).map(compile);
  const excluded = patterns.filter(isExclusion).map((pattern) => compile(pattern.slice(1)));
  return (written) => {
    const path = normalisePath(written);
    if (path === undefined || excluded.some((matches) => matches(path))) return false;
    return included.length > 0 ? included.some((matches) => matches(path)) : excluded.length > 0;
  };
}

/** The pattern to name as the reason why the path matches, or undefined when it does not. */
export function matchingPattern(patterns: string[], path: string): string | undefined {
  if (!pathMatcher(patterns)(path)) return undefined;
  return patterns.find((pattern) => !isExclusion(pattern) && pathMatcher([pattern])(path)) ?? patterns.join(", ");
}

/** The changed paths that the contract forbids, each once. A rename changes both of its paths. */
export function violations(contract: Contract, changes: Change[]): Violation[] {
  const isProtected = pathMatcher(contract.constraints.protect);
  const inScope = pathMatcher(contract.scope.paths.length > 0 ? contract.scope.paths : ["."]);
  const paths = new Set(pathsOf(changes));
  return [...paths].flatMap((path): Violation[] => {
    if (isProtected(path)) return [{ path, clause: "protect" }];
    return inScope(path) ? [] : [{ path, clause: "scope" }];
  });
}

/** The path without `.`, `..` or doubled slashes, and with accents composed. Undefined if it leaves the workspace. */
export function normalisePath(path: string): string | undefined {
  if (path.startsWith("/")) return undefined;
  const names: string[] = [];
  for (const name of path.normalize("NFC").split("/")) {
    if (name === ".." && names.pop() === undefined) return undefined;
    if (name !== ".." && name !== "." && name !== "") names.push(name);
  }
  return names.join("/");
}

function isExclusion(pattern: string): boolean {
  return pattern.startsWith("!");
}

function compile(written: string): (path: string) => boolean {
  const pattern = normalisePath(written);
  if (pattern === undefined) return () => false;
  if (pattern === "") return () => true;
  // Web frameworks name folders `(group)` and `[id]`, so parentheses are text outside an extended glob, and
  // brackets are tried both as text and as a set of characters.
  const glob = /[?*+@!]\(/.test(pattern) ? pattern : pattern.replace(/(?<!\\)[()|]/g, "\\$&");
  const globs = [glob, glob.replace(/(?<!\\)[[\]]/g, "\\$&")];
  const mayBeFolder = written.endsWith("/") || !/\*[^/]*$/.test(pattern);
  const matches = picomatch(mayBeFolder ? globs.flatMap((each) => [each, `${each}/**`]) : globs, OPTIONS);
  return (path) => path === pattern || path.startsWith(`${pattern}/`) || matches(path);
}
