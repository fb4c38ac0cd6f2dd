import { SaxesParser } from "saxes";
import type { TestCase } from "@/server/run/evidence";
import { caseOf, isScriptPath, joinNames, type Reading, withDetail } from "./cases";
import { MAX_MESSAGE_BYTES, requireFewCases, requireShallow, Unreadable } from "./limits";
import { shorten } from "./text";

type Attributes = Record<string, string | undefined>;

interface Suite {
  name: string;
  path: string;
  claimsFailure: boolean;
  failuresBefore: number;
}

interface OpenCase {
  attributes: Attributes;
  failures: string[];
  skipped?: Attributes;
  retried?: boolean;
}

const MAX_ATTRIBUTES = 1000;
const MAX_FAILURES_OF_A_CASE = 10;
const RUNNER_NAMES = new Set(["pytest", "Mocha Tests", "Root Suite", "undefined"]);
const NOT_RUN = /^(skip|skipped|disabled|ignored|notrun|not_run|pending|suppressed)$/i;
const FAILED = /^(fail|failed|failure|error|errored|timeout|timedout)$/i;
const LOAD_FAILURE = /Test suite failed to run|\[(?:build|setup) failed\]|unittest\.loader\._FailedTest/;
// XML forbids these, yet runners write them when a failure's text has colour in it.
const ESCAPED_COLOUR = /&#(?:27|x1b);\[[\d;]{0,40}m/gi;
const ESCAPED_CONTROL = /&#(?:x0{0,3}(?:[0-8bcef]|1[\da-f])|0{0,3}(?:[0-8]|1[124-9]|2\d|3[01]));/gi;

export function readJunit(text: string): Reading {
  const reader = new JunitReader();
  const parser = new SaxesParser();
  let attributes = 0;
  parser.on("error", (error) => {
    throw new Unreadable(`is cut short or is not well-formed XML (${shorten(error.message, 200).replace(/\.$/, "")})`);
  });
  parser.on("doctype", (doctype) => {
    if (doctype.includes("<!ENTITY")) throw new Unreadable("declares XML entities, which are never expanded");
  });
  parser.on("attribute", () => {
    if (++attributes > MAX_ATTRIBUTES) throw new Unreadable(`has an element with over ${MAX_ATTRIBUTES} attributes`);
  });
  parser.on("opentag", (tag) => {
    attributes = 0;
    reader.open(tag.name, tag.attributes);
  });
  parser.on("closetag", (tag) => reader.close(tag.name));
  parser.on("text", (content) => reader.text(content));
  parser.on("cdata", (content) => reader.text(content));
  parser.write(text.trimStart().replace(ESCAPED_COLOUR, "").replace(ESCAPED_CONTROL, "")).close();
  return { cases: reader.cases, flaw: reader.flaw };
}

class JunitReader {
  readonly cases: TestCase[] = [];
  flaw?: string;
  readonly #suites: Suite[] = [];
  readonly #openCases: OpenCase[] = [];
  #failure?: { summary: string; detail: string; depth: number };
  #failuresSeen = 0;
  #depth = 0;

  open(element: string, attributes: Attributes): void {
    requireShallow(++this.#depth);
    const test = this.#openCases.at(-1);
    if (element === "testsuites" || element === "testsuite") this.#openSuite(element, attributes);
    else if (this.#depth === 1) throw new Unreadable(`is XML but not JUnit: its root is <${shorten(element, 50)}>`);
    else if (element === "testcase") this.#openCases.push({ attributes, failures: [] });
    else if (element === "failure" || element === "error") {
      this.#failure ??= { summary: attributes.message ?? "", detail: "", depth: this.#depth };
    } else if (test && element === "skipped") test.skipped = attributes;
    else if (test && /^(flaky|rerun)(Failure|Error)$/.test(element)) test.retried = true;
  }

  text(content: string): void {
    if (this.#failure && this.#failure.detail.length < 16 * MAX_MESSAGE_BYTES) this.#failure.detail += content;
  }

  close(element: string): void {
    if (this.#failure?.depth === this.#depth) this.#closeFailure(this.#failure.summary, this.#failure.detail);
    else if (element === "testcase") this.#closeCase();
    else if (element === "testsuites" || element === "testsuite") this.#closeSuite();
    this.#depth -= 1;
  }

  #openSuite(element: string, { name = "", failures, errors }: Attributes): void {
    // Python's xmlrunner ends a suite's name with the time of the run.
    const own = element === "testsuites" || RUNNER_NAMES.has(name) ? "" : name.replace(/-\d{14}$/, "");
    this.#suites.push({
      name: own,
      path: joinNames(this.#suites.at(-1)?.path ?? "", own),
      claimsFailure: Number(failures) > 0 || Number(errors) > 0,
      failuresBefore: this.#failuresSeen,
    });
  }

  #closeSuite(): void {
    const suite = this.#suites.pop();
    if (suite?.claimsFailure && suite.failuresBefore === this.#failuresSeen) {
      this.flaw ??= `counts failures${suite.path && ` in "${suite.path}"`} that none of its test cases shows`;
    }
  }

  #closeFailure(summary: string, detail: string): void {
    this.#failure = undefined;
    this.#failuresSeen += 1;
    const test = this.#openCases.at(-1);
    if (!test) {
      const name = this.#suites.at(-1)?.path ?? "";
      this.#add(caseOf("", { name, status: "failed", message: withDetail(summary, detail), wholeFile: true }));
    } else if (test.failures.length < MAX_FAILURES_OF_A_CASE) test.failures.push(withDetail(summary, detail));
  }

  #closeCase(): void {
    const test = this.#openCases.pop();
    const suite = this.#suites.at(-1);
    if (!test || !suite) return;
    const { name = "", classname = "" } = test.attributes;
    const status = statusOf(test);
    if (status === "failed" || test.retried) this.#failuresSeen += 1;
    // jest-junit names a suite after its file's first group, which changes when a test is added above it.
    const isJestTitle = classname === name && name.includes(" ") && !isScriptPath(suite.name);
    const path = isJestTitle ? "" : suite.path;
    const suites = addsToName(classname, name, suite.name) ? joinNames(path, classname) : path;
    const message = test.failures.join("\n\n");
    const wholeFile = standsForFile(test, suite);
    this.#add(
      caseOf(wholeFile && name === suite.name ? "" : suites, { name, status, message, wholeFile, flaky: test.retried }),
    );
  }

  #add(test: TestCase): void {
    requireFewCases(this.cases.push(test));
  }
}

function statusOf({ attributes: { status = "", result = "" }, failures, skipped }: OpenCase): TestCase["status"] {
  // node:test writes a failure into a todo test, and does not fail the run for it.
  if (skipped?.type === "todo") return "skipped";
  if (failures.length > 0 || FAILED.test(status) || FAILED.test(result)) return "failed";
  return skipped || NOT_RUN.test(status) || NOT_RUN.test(result) ? "skipped" : "passed";
}

/** node:test gives every case the class "test". Jest and Mocha repeat the title there. */
function addsToName(classname: string, name: string, suite: string): boolean {
  if (classname === "test" || classname === suite) return false;
  return classname === name
    ? !/[ ./]/.test(name)
    : !name.startsWith(`${classname}.`) && !name.endsWith(` ${classname}`);
}

function standsForFile(
  { attributes: { name = "", classname = "" }, failures, skipped }: OpenCase,
  suite: Suite,
): boolean {
  if (isScriptPath(name) && (suite.path === "" || suite.name === name)) return true;
  if (skipped?.message === "collection skipped") return true;
  if (failures.length === 0) return false;
  const isGoPackage = name === "TestMain" && (classname === "" || classname === suite.name);
  return (
    isGoPackage || LOAD_FAILURE.test(`${classname} ${name}`) || failures[0]?.startsWith("collection failure") === true
  );
}
