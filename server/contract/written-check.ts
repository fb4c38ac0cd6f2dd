import { z } from "zod";
import { DEFAULTS } from "./defaults";
import { choice, conflict, duration, filePattern, flag, list, optional, port, text } from "./fields";
import { writtenBrowser } from "./kinds/browser";
import { writtenFile } from "./kinds/file";
import { writtenHttp } from "./kinds/http";
import { writtenJson } from "./kinds/json";
import { writtenMarkdown } from "./kinds/markdown";
import { writtenMetric } from "./kinds/metric";
import { waitOf } from "./kinds/read-back";
import { writtenScan } from "./kinds/scan";
import { writtenSql } from "./kinds/sql";
import { readLiteralPath, readReport } from "./names";
import { readWholeNumber } from "./quantities";
import { scalar } from "./scalar";
import { STAGES } from "./stages";

const MAX_RERUNS = 5;

const command = {
  run: optional(text, "A shell script. It fails when any line or any member of a pipe fails."),
  report: optional(
    scalar(readReport),
    "`tap` reads standard output; a path or glob reads those JUnit, TAP or CTRF files.",
  ),
  build: optional(
    flag,
    "Later checks see the files that this one leaves. Default: true if its name or command has the word build or compile, and it has no `report`, `hidden` or `isolated`.",
  ),
  fails_before: optional(flag, "The check must fail without the change and pass with it."),
  test_first: optional(flag, "Belay must [see a test red](plans.md#test-first) before the fix, and green after it."),
  known_failures: optional(list(text), "Tests that may keep failing if they also fail on the base."),
  hidden: optional(
    z.record(scalar(readLiteralPath), text),
    "Files or folders that only this check sees, as `path: source`. The source is relative to this file.",
  ),
  reruns: optional(
    scalar((value) => readWholeNumber(value, MAX_RERUNS), { type: "integer", minimum: 0, maximum: MAX_RERUNS }),
    `How often a failed check runs again, to tell a flake from a failure. Default: ${DEFAULTS.reruns}.`,
  ),
  canaries: optional(flag, "Plant tests that must pass and must fail, to catch a forged result. Default: true."),
  isolated: optional(
    z.union([
      flag,
      z.strictObject({
        start: optional(text, "A command that starts the program in its own sandbox."),
        ready: optional(text, "A command that succeeds there once the program is ready."),
        ports: optional(list(port), "The program's ports, which the check then finds on its own loopback."),
      }),
    ]),
    "Run the check on the base's files, and the program under test in a second sandbox.",
  ),
  artifacts: optional(list(filePattern), "Paths or globs of files that the check leaves, to keep with the run."),
};

const declared = {
  file: optional(writtenFile, "A file that must exist and not be empty."),
  json: optional(writtenJson, "JSON files that must match a JSON Schema."),
  markdown: optional(writtenMarkdown, "Markdown files that must follow rules on form, links, sources and figures."),
  scan: optional(writtenScan, "A security scan that must find nothing new since the base."),
  http: optional(writtenHttp, "An HTTP reply that must meet a condition."),
  sql: optional(writtenSql, "A read-only Postgres query whose rows must meet a condition."),
  browser: optional(writtenBrowser, "A page that must show what is expected, with no console error."),
  metric: optional(writtenMetric, "A number that must stay within limits."),
};

export const DECLARED_KINDS = Object.keys(declared) as (keyof typeof declared)[];
const KINDS = ["run", ...DECLARED_KINDS] as const;

const item = z.strictObject({
  name: optional(text, "The check's name on the receipt. Default: its command, or what it looks at."),
  stage: optional(
    choice(STAGES),
    `Checks run in the order ${STAGES.join(", ")}. Default for a command: ${DEFAULTS.stage}.`,
  ),
  timeout: optional(
    duration,
    `Such as \`120s\`, \`5m\` or \`1h30m\`; a bare number is seconds. Default: ${DEFAULTS.timeoutMinutes}m.`,
  ),
  ...command,
  ...declared,
});
export type WrittenCheck = z.output<typeof item>;
export type WrittenCommandCheck = WrittenCheck & { run: string };

export const writtenCheckSchema = item
  .superRefine(findConflicts)
  .meta({ oneOf: KINDS.map((kind) => ({ required: [kind] })) });

export function isCommandCheck(written: WrittenCheck): written is WrittenCommandCheck {
  return written.run !== undefined;
}

function findConflicts(check: WrittenCheck, context: z.RefinementCtx): void {
  const [kind, second] = KINDS.filter((key) => check[key] !== undefined);
  if (!kind) {
    const fix = `Add it or one of ${DECLARED_KINDS.join(", ")}, or put the item in quotes if it is a sentence.`;
    return conflict(context, undefined, `this item has no "run". ${fix}`);
  }
  if (second) {
    const fix = `Start each check with "- ", or indent what belongs under "${second}".`;
    return conflict(context, second, `one item has both "${kind}" and "${second}". ${fix}`);
  }
  if (kind === "run") return findCommandConflicts(check, context);
  for (const key of Object.keys(command) as (keyof typeof command)[]) {
    const fix = kind === "scan" && key === "report" ? 'Indent it under "scan".' : "Remove it.";
    if (check[key] !== undefined) conflict(context, key, `"${key}" goes with "run", not with "${kind}". ${fix}`);
  }
  const readBack = check.http ?? check.sql;
  if (typeof readBack === "object" && waitOf(readBack) >= (check.timeout ?? DEFAULTS.timeoutMinutes * 60_000)) {
    conflict(context, kind, 'it would time out while it still polls. Make "timeout" longer than "within".');
  }
}

function findCommandConflicts(check: WrittenCheck, context: z.RefinementCtx): void {
  const { build, hidden = {}, isolated } = check;
  const paths = Object.keys(hidden);
  if (check.test_first && (paths.length > 0 || isolated)) {
    const other = isolated ? "isolated" : "hidden";
    conflict(
      context,
      "test_first",
      `a check with "${other}" does not run tests that the agent writes. Move it to one that does.`,
    );
  }
  if (build && (paths.length > 0 || isolated)) {
    const other = isolated ? "isolated" : "hidden";
    conflict(context, "build", `what a check with "${other}" leaves is never kept. Build in a check of its own.`);
  }
  const all = new Set(paths);
  const inner = paths.find((path) =>
    path.split("/").some((_, depth, names) => all.has(names.slice(0, depth).join("/"))),
  );
  if (inner) conflict(context, "hidden", `"${inner}" is inside another hidden path. Keep one of the two.`);
}
