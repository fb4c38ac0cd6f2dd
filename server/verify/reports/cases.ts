import { boundText } from "@/server/base/bounded-text";
import type { TestCase, TestCounts } from "@/server/run/evidence";
import { MAX_LINE_LENGTH, MAX_MESSAGE_BYTES, MAX_NAME_LENGTH, requireFewCases, requireShallow } from "./limits";
import type { TestReport } from "./report";
import { plain, shorten } from "./text";

export const SEPARATOR = " > ";

const WORKSPACE_PREFIX = /(?<![\w./-])(?:file:\/\/)?\/workspace\//g;
const RUNTIME_FRAME =
  /^\s*(?:at (?:\S+ ){0,4}\(?(?:node:|java\.base\/|org\.junit\.|\S*[\\/]node_modules[\\/])|(?:\S+ ){0,4}\(?node:[\w/]+:\d+:\d+)/;

/** What a reader of one format found. `flaw` completes a sentence that starts with "The report". */
export interface Reading {
  cases: TestCase[];
  flaw?: string;
}

/** A test or suite as its runner tells it, with a name of its own only. */
export interface TestNode extends TestCase {
  children?: TestNode[];
  /** It is no test, even with no children. */
  suite?: boolean;
}

export function joinNames(...parts: string[]): string {
  const cleaned = parts.map((part) =>
    plain(shorten(part, MAX_LINE_LENGTH)).replace(WORKSPACE_PREFIX, "").replace(/\s+/g, " ").trim(),
  );
  return shorten(cleaned.filter(Boolean).join(SEPARATOR), MAX_NAME_LENGTH);
}

/** Every reader makes its cases here, so that all are bounded and named alike. */
export function caseOf(suites: string, { name, status, message, wholeFile, flaky, assertions }: TestCase): TestCase {
  const test: TestCase = { name: joinNames(suites, name.trim() || "(unnamed)"), status };
  const text = status === "failed" && message ? failureText(message) : "";
  if (text) test.message = text;
  if (wholeFile) test.wholeFile = true;
  if (assertions) test.assertions = assertions;
  if (flaky && status === "passed") test.flaky = true;
  return test;
}

function failureText(message: string): string {
  const lines = plain(shorten(message, 16 * MAX_MESSAGE_BYTES)).split("\n");
  const useful = lines.filter((line) => !RUNTIME_FRAME.test(line.slice(0, 300).trimStart()));
  const text = useful.join("\n").trim();
  return text.length * 3 <= MAX_MESSAGE_BYTES ? text : boundText(text, MAX_MESSAGE_BYTES);
}

/** A failure's one-line summary and its body, which often repeats the summary. */
export function withDetail(summary: string, detail: string): string {
  const start = summary.trim().slice(0, 200).replace(/\s+/g, "");
  const repeated = shorten(detail, 16 * MAX_MESSAGE_BYTES)
    .replace(/\s+/g, "")
    .includes(start);
  return repeated ? detail.trim() : `${summary.trim()}\n${detail.trim()}`;
}

/** The tests that have no subtests, and each failed parent that none of its subtests explains. */
export function leavesOf(nodes: TestNode[]): TestCase[] {
  const cases: TestCase[] = [];
  const visit = (node: TestNode, suites: string, depth: number, skipped: boolean): boolean => {
    requireShallow(depth);
    const status = skipped ? "skipped" : node.status;
    const children = node.children ?? [];
    const path = children.length > 0 ? joinNames(suites, node.name) : "";
    const explained = children.map((child) => visit(child, path, depth + 1, status === "skipped")).includes(true);
    const isTest = children.length === 0 && (!node.suite || status === "skipped");
    if (isTest || (status === "failed" && !explained)) requireFewCases(cases.push(caseOf(suites, { ...node, status })));
    return explained || status === "failed";
  };
  for (const node of nodes) visit(node, "", 1, false);
  return cases;
}

/** JavaScript runners report a file that did not load, or that has no named test, under its path. */
export function isScriptPath(name: string): boolean {
  return /\.[cm]?[jt]sx?$/.test(name) && (name.startsWith("/") || (!name.includes(" ") && /\/|test|spec/.test(name)));
}

export function countCases(cases: TestCase[]): TestCounts {
  const tests = { passed: 0, failed: 0, skipped: 0 };
  for (const { status } of cases) tests[status] += 1;
  return tests;
}

export function reportOf(cases: TestCase[], fault?: string): TestReport {
  return { cases, tests: countCases(cases), ...(fault ? { fault } : {}) };
}
