import { z } from "zod";
import { leavesOf, reportOf, type TestNode } from "../cases";
import { MAX_MESSAGE_BYTES, requireFewCases, requireShallow } from "../limits";
import type { TestReport } from "../report";
import { linesOf } from "../text";

/** Tests passed, and the output does not say how many. */
export const UNCOUNTED = "uncounted";

const PACKAGE =
  /^(ok {2}|FAIL|\? {3})\t(\S+)[\t ](\d+\.\d+s|\(cached\)|\[(?:no test files|build failed|setup failed)\])(.*)$/m;
const EVENT = /^\{"(?:Time":"[^"\n]{1,50}","|ImportPath":"[^"\n]{1,500}",")?Action":".*$/gm;
const STATUSES = { pass: "passed", fail: "failed", skip: "skipped" } as const;

const eventSchema = z.object({
  Action: z.string(),
  Package: z.string().optional(),
  ImportPath: z.string().optional(),
  FailedBuild: z.string().optional(),
  Test: z.string().optional(),
  Output: z.string().default(""),
});

/** One package's tests, as they start, print and end. */
class Package {
  readonly root: TestNode = { name: "", status: "failed", suite: true, wholeFile: true, children: [] };
  readonly #tests = new Map<string, TestNode>();
  readonly #failed = new Set<string>();

  /** A test counts as failed until it says otherwise, since a panic or an exit leaves it with no result. */
  test(name: string): TestNode {
    const known = this.#tests.get(name);
    if (known) return known;
    const parts = name.split("/");
    requireShallow(parts.length);
    // A subtest's own name may hold a slash.
    let length = parts.length - 1;
    while (length > 0 && !this.#tests.has(parts.slice(0, length).join("/"))) length -= 1;
    const parent = this.#tests.get(parts.slice(0, length).join("/")) ?? this.root;
    const node: TestNode = { name: parts.slice(length).join("/"), status: "failed" };
    (parent.children ??= []).push(node);
    requireFewCases(this.#tests.set(name, node).size);
    return node;
  }

  /** With `-count`, one failure is enough. */
  end(name: string, result: string): void {
    if (result === "fail") this.#failed.add(name);
    this.test(name).status = this.#failed.has(name) ? "failed" : STATUSES[result as keyof typeof STATUSES];
  }

  print(name: string | undefined, text: string): void {
    const node = name ? this.test(name) : this.root;
    if (/^(?:=== [A-Z]+ |--- [A-Z]+: |FAIL$|PASS$)/.test(text.trim())) return;
    if ((node.message?.length ?? 0) < 8 * MAX_MESSAGE_BYTES) node.message = `${node.message ?? ""}${text}`;
  }
}

export function readGo(text: string): TestReport | typeof UNCOUNTED | undefined {
  return readEvents(text) ?? (PACKAGE.test(text) ? readLines(text) : undefined);
}

function readEvents(text: string): TestReport | undefined {
  const packages = new Map<string, Package>();
  const builds = new Map<string, string>();
  for (const [line] of text.matchAll(EVENT)) {
    const event = eventIn(line);
    if (event?.ImportPath) builds.set(event.ImportPath, (builds.get(event.ImportPath) ?? "") + event.Output);
    if (!event?.Package) continue;
    const { Action: action, Test: test } = event;
    const current = packages.get(event.Package) ?? new Package();
    requireFewCases(packages.set(event.Package, current).size);
    current.root.name = event.Package;
    if (test?.startsWith("Benchmark") && action !== "fail") continue;
    if (event.FailedBuild) current.print(undefined, builds.get(event.FailedBuild) ?? "");
    if (action === "output") current.print(test, event.Output);
    else if (test && action === "run") current.test(test);
    else if (test && Object.hasOwn(STATUSES, action)) current.end(test, action);
    else if (action === "pass" || action === "skip") current.root.status = "passed";
  }
  return packages.size > 0 ? reportOf(leavesOf([...packages.values()].map(({ root }) => root))) : undefined;
}

function eventIn(line: string): z.infer<typeof eventSchema> | undefined {
  try {
    return eventSchema.safeParse(JSON.parse(line)).data;
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

function readLines(text: string): TestReport | typeof UNCOUNTED {
  const roots: TestNode[] = [];
  let current = new Package();
  let running: string | undefined;
  let verbose = false;
  let uncounted = false;
  for (const line of linesOf(text)) {
    const [, verdict, name = "", time, note = ""] = PACKAGE.exec(line) ?? [];
    // Neither is anchored at its start, since a test may print with no newline.
    const [, started] = /=== (?:RUN {3}|CONT {2}|NAME {2})(\S+)$/.exec(line) ?? [];
    const [, result, ended] = /--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$/.exec(line) ?? [];
    if (verdict) {
      if (verdict === "FAIL") current.print(undefined, line);
      roots.push(Object.assign(current.root, { name, status: verdict === "FAIL" ? "failed" : "passed" }));
      requireFewCases(roots.length);
      uncounted ||= verdict.startsWith("ok") && time !== "[no test files]" && !note.includes("[no tests to run]");
      [current, running] = [new Package(), undefined];
    } else if (started) {
      current.test((running = started));
      verbose = true;
    } else if (result && ended) current.end((running = ended), result.toLowerCase());
    else current.print(running, `${line}\n`);
  }
  const report = reportOf(leavesOf(roots));
  if (verbose) return report;
  // Without -v only failures are named, so a test that was fixed would look missing.
  return uncounted
    ? UNCOUNTED
    : report.cases.every((test) => test.wholeFile)
      ? report
      : { cases: [], tests: report.tests };
}
