import { diffArrays } from "diff";
import { nameOf } from "@/server/base/text-tree";

const MAX_CHANGED_LINES = 2_000;
const MAX_REQUIREMENT_LENGTH = 500;
const REQUIREMENT = String.raw`[A-Za-z0-9][\w.-]*(\[[\w, -]*\])?\s*(\(?\s*[<>=!~][<>=!~\w.*+, -]*\)?)?\s*(;[^@]*)?`;

/** A Python requirement that names no path and no address. */
export function isRegistryRequirement(text: string): boolean {
  return (
    text.length <= MAX_REQUIREMENT_LENGTH && new RegExp(`^${REQUIREMENT}$`).test(text) && !/\.(whl|zip|gz)\b/.test(text)
  );
}

/** For files that are code or plain lists: the lines that each may gain without changing how checks run. */
const HARMLESS_LINES: [name: RegExp, line: RegExp][] = [
  [/^[tj]sconfig.*\.json$/, /^\{ *"path": *"[\w./-]+" *\}$/],
  [/^go\.work$/, /^(use )?\.\/[\w./-]+$/],
  [/^setup\.py$/, new RegExp(`^["']${REQUIREMENT}["']$`)],
  [/^Gemfile$/, /^gem ["'][\w-]+["'](, *["'][<>=~\w. ]+["'])*$/],
  [
    /^build\.gradle(\.kts)?$/,
    /^(implementation|api|compileOnly|runtimeOnly|testImplementation)[ (]["'][\w.:-]+["']\)?$/,
  ],
  [/^pom\.xml$/, /^(<\/?dependenc(y|ies)>|<(groupId|artifactId|version|scope)>[\w.${}-]+<\/\w+>)+$/],
  [/^settings\.gradle(\.kts)?$/, /^include[ (]["'][\w:-]+["']\)?$/],
];
const SOURCE_LIST = /^(\w*(?:SRCS?|SOURCES|OBJS|OBJECTS|HEADERS|HDRS) *[:+?]?=)[\w./ \t-]*$/gm;

/** Whether the file kept all of its lines and gained only harmless ones. */
export function onlyGained(path: string, before: string, after: string): boolean {
  const harmless = HARMLESS_LINES.find(([name]) => name.test(nameOf(path)))?.[1];
  const parts = harmless && diffArrays(linesOf(before), linesOf(after), { maxEditLength: MAX_CHANGED_LINES });
  return (
    !!parts &&
    parts.every(
      ({ added, removed, value }) =>
        !removed && (!added || value.every((line) => line.length <= MAX_REQUIREMENT_LENGTH && harmless.test(line))),
    )
  );
}

/** Whether a Makefile changed only in its lists of the product's source files. */
export function onlySourcesChanged(before: string, after: string): boolean {
  const strip = (text: string): string =>
    text.replace(/\\\r?\n/g, " ").replace(SOURCE_LIST, (line, head) => (/test|check/i.test(line) ? line : head));
  return strip(before) === strip(after);
}

function linesOf(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.trim().replace(/,$/, ""))
    .filter(Boolean);
}
