import { isScriptPath, leavesOf, type Reading, type TestNode } from "./cases";
import { requireFewCases, requireShallow } from "./limits";
import { failureIn } from "./tap-diagnostics";
import { groupAssertions, type Heading } from "./tape";
import { indentOf, linesOf, shorten } from "./text";

const POINT = /^(not )?ok(?: +\d+)?(?: +-)?(?: (.*))?$/s;
const PLAN = /^1\.\.(\d+)(?:\s*#.*)?$/s;
const VERSION = /^TAP version \d+$/i;
const DIRECTIVE = /(?:^|\s)#\s*(?:skip(?:ped|ping)?|todo)\b/i;
const TIMING = /(?:^|\s)# time=[\d.]+m?s$/;
const GO_PACKAGE = /^ok {2}\t/;
const SUBTEST_INDENT = 4;
const KEPT_COMMENTS = 60;

/** The points at one indentation, under one plan. */
interface Level {
  nodes: TestNode[];
  planned?: number;
  /** A parent that came before its subtests, with `{`. */
  parent?: TestNode;
}

export function looksLikeTap(text: string): boolean {
  return (
    /^TAP version \d+ *$/m.test(text) ||
    (/^1\.\.\d+ *(?:#|$)/m.test(text) && /^(?:not )?ok(?: \d+\b| - |$)/m.test(text))
  );
}

/**
 * Reads one TAP stream, or several in a row. It is read by line, and YAML is never parsed:
 * the code under test writes this stream, and a YAML parser takes minutes over a large one.
 */
export function readTapText(text: string): Reading {
  const reader = new TapReader();
  const lines = linesOf(text);
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? "";
    const node = reader.read(line);
    const block = node ? yamlAfter(lines, index) : [];
    index += block.length;
    if (node && block.length > 0) reader.describe(node, block.slice(1));
  }
  return reader.end();
}

function yamlAfter(lines: string[], index: number): string[] {
  const opening = lines[index + 1] ?? "";
  const indent = indentOf(opening);
  if (opening.trimStart() !== "---" || indent <= indentOf(lines[index] ?? "")) return [];
  let end = index + 2;
  // Vitest does not indent the later lines of a quoted value, so only a point or a plan ends an unclosed block.
  for (; end < lines.length; end++) {
    const line = lines[end] ?? "";
    if (indentOf(line) === indent && line.trimStart() === "...") return lines.slice(index + 1, end + 1);
    if (indentOf(line) < indent && /^(?:(?:not )?ok\b|1\.\.\d|Bail out!|TAP version)/.test(line.trimStart())) break;
  }
  return lines.slice(index + 1, end);
}

class TapReader {
  readonly #finished: TestNode[] = [];
  #levels: Level[] = [];
  #headings: Heading[] = [];
  #comments: string[] = [];
  #lastFailed?: TestNode;
  #points = 0;
  #sawTap = false;
  #flaw?: string;

  /** Gives the test when the line is a test point. */
  read(line: string): TestNode | undefined {
    const indent = indentOf(line);
    const content = line.slice(indent);
    if (content.startsWith("#")) this.#comment(content.replace(/^# ?/, ""), indent);
    else if (/^Bail out!/i.test(content))
      this.#flaw ??= `bailed out (${shorten(content.slice(9).trim() || "no reason given", 200)})`;
    else if (indent % SUBTEST_INDENT !== 0 || GO_PACKAGE.test(line)) return undefined;
    else if (VERSION.test(line)) this.#startStream();
    else if (content === "}" && this.#levels[indent / SUBTEST_INDENT + 1]?.parent)
      this.#levelAt(indent / SUBTEST_INDENT);
    else if (PLAN.test(content)) this.#plan(Number.parseInt(content.slice(3), 10), indent / SUBTEST_INDENT);
    else {
      const point = POINT.exec(content);
      if (point) return this.#point(point, indent / SUBTEST_INDENT);
    }
    return undefined;
  }

  describe(node: TestNode, yaml: string[]): void {
    const indent = " ".repeat(indentOf(yaml[0] ?? ""));
    node.suite = yaml.includes(`${indent}type: 'suite'`);
    if (node.status === "failed") node.message = [node.message, failureIn(yaml)].filter(Boolean).join("\n");
    this.#lastFailed = undefined;
  }

  end(): Reading {
    this.#endStream();
    return { cases: leavesOf(this.#finished), flaw: this.#sawTap ? this.#flaw : (this.#flaw ?? "has no TAP in it") };
  }

  #comment(text: string, indent: number): void {
    if (text.startsWith("Subtest")) {
      this.#lastFailed = undefined;
      return;
    }
    if (indent === 0) this.#headings.push({ text, position: this.#levels[0]?.nodes.length ?? 0 });
    if (this.#comments.push(text) > KEPT_COMMENTS) this.#comments.shift();
    // Test::More and Bats explain a failure in the comments after it.
    if (this.#lastFailed && this.#comments.length < KEPT_COMMENTS && !/^(?:tests|pass|fail) +\d+$/.test(text)) {
      this.#lastFailed.message = `${this.#lastFailed.message ?? ""}${text}\n`;
    }
  }

  #point([, not, description = ""]: RegExpExecArray, depth: number): TestNode {
    requireFewCases(++this.#points / 2);
    if (this.#streamIsWhole() && !this.#levels[1]?.parent) this.#startStream();
    const opens = /(?:^| )\{$/.test(description);
    const titled = (opens ? description.slice(0, -1).trimEnd() : description).replace(TIMING, "");
    const directive = DIRECTIVE.exec(titled);
    const name = titled
      .slice(0, directive?.index)
      .replace(/\\([\\#])/g, "$1")
      .trim();
    const node: TestNode = { name, status: directive ? "skipped" : not ? "failed" : "passed" };
    const level = this.#levelAt(depth, node);
    if (depth === 0 && !node.children?.length && isScriptPath(name)) {
      node.wholeFile = true;
      // node:test prints what a file wrote to stderr as comments before its point.
      if (not) node.message = this.#comments.join("\n");
    }
    level.nodes.push(node);
    if (opens) this.#levels.push({ nodes: [], parent: node });
    this.#comments = [];
    this.#lastFailed = node.status === "failed" ? node : undefined;
    return node;
  }

  #plan(planned: number, depth: number): void {
    if (depth === 0 && this.#levels[0]?.planned !== undefined) this.#startStream();
    const level = this.#levelAt(depth);
    if (level.planned !== undefined) this.#flaw ??= "has two plans for one group of tests";
    level.planned = planned;
    this.#lastFailed = undefined;
  }

  /** Closes the deeper levels. `closing` is the point that ends the subtests just above it. */
  #levelAt(depth: number, closing?: TestNode): Level {
    requireShallow(depth);
    this.#sawTap = true;
    while (this.#levels.length > depth + 1) this.#closeLevel(this.#levels.length === depth + 2 ? closing : undefined);
    while (this.#levels.length <= depth) this.#levels.push({ nodes: [] });
    return this.#levels[depth] as Level;
  }

  #closeLevel(closing?: TestNode): void {
    const level = this.#levels.pop() as Level;
    const parent = level.parent ?? closing;
    // A name may end in a brace without opening anything.
    if (level.parent && level.nodes.length === 0 && level.planned === undefined) return;
    if (parent) {
      Object.assign(parent, { children: level.nodes, suite: level.nodes.length === 0 });
      if (level.nodes.length > 0) parent.wholeFile = false;
    } else {
      this.#flaw ??= "has subtests that no test closes, so it may have been cut short";
      for (const node of level.nodes) this.#finished.push(node);
    }
    // A parent that failed has already said that its subtests went wrong.
    if (parent?.status !== "failed") this.#flaw ??= flawOfPlan(level);
  }

  #streamIsWhole(): boolean {
    const [top] = this.#levels;
    return top !== undefined && top.planned === top.nodes.length;
  }

  #startStream(): void {
    this.#endStream();
    this.#levelAt(0);
  }

  #endStream(): void {
    if (this.#levels.length === 0) return;
    const top = this.#levelAt(0);
    this.#flaw ??= flawOfPlan(top);
    for (const node of groupAssertions(top.nodes, this.#headings)) this.#finished.push(node);
    this.#levels = [];
    this.#headings = [];
  }
}

function flawOfPlan({ planned, nodes }: Level): string | undefined {
  if (planned === undefined) return "has no plan, so it may have been cut short";
  if (planned !== nodes.length) return `planned ${planned} ${planned === 1 ? "test" : "tests"} and has ${nodes.length}`;
  return undefined;
}
