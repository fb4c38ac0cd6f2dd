import { StringDecoder } from "node:string_decoder";
import { Parser, type Result } from "tap-parser";
import { boundText } from "@/server/base/bounded-text";
import type { TestCounts } from "@/server/run/evidence";

export const MAX_TAP_BYTES = 32 * 1024 * 1024;
const MAX_FAILURES = 20;
const FAILURE_BYTES = 1000;

export interface TestReport {
  tests: TestCounts;
  failures: { name: string; message: string }[];
  /** Why the report cannot be trusted to be whole. */
  fault?: string;
}

/** Counts the test points of a TAP stream as it arrives. Summary comments are never read. */
export class TapReader {
  readonly #parser = new Parser();
  readonly #decoder = new StringDecoder("utf8");
  readonly #report: TestReport = { tests: { passed: 0, failed: 0, skipped: 0 }, failures: [] };
  #bytes = 0;

  constructor() {
    this.#watch(this.#parser);
  }

  write(chunk: Uint8Array): void {
    this.#bytes += chunk.length;
    if (this.#bytes > MAX_TAP_BYTES) this.#report.fault ??= `is over the limit of ${MAX_TAP_BYTES / 2 ** 20} MB`;
    this.#feed(() => this.#parser.write(this.#decoder.write(Buffer.from(chunk))));
  }

  end(): TestReport {
    this.#feed(() => this.#parser.end(`${this.#decoder.end()}\n`));
    return { ...this.#report, fault: this.#report.fault ?? this.#faultOfStream() };
  }

  #feed(parse: () => void): void {
    if (this.#report.fault) return;
    try {
      parse();
    } catch (error) {
      // The code under test writes this stream, and absurd nesting overflows the parser's stack.
      this.#report.fault = `could not be read (${String(error)})`;
    }
  }

  /** Counts the points that have no subtests. A failed parent counts when none of its subtests explains it. */
  #watch(parser: Parser): void {
    let group: { parser: Parser; failedBefore: number } | undefined;
    parser.on("child", (child: Parser) => {
      group = { parser: child, failedBefore: this.#report.tests.failed };
      this.#watch(child);
    });
    parser.on("assert", (point: Result) => {
      const closed = group;
      group = undefined;
      const isGroup = (closed?.parser.count ?? 0) > 0 || point.diag?.type === "suite";
      const unexplained =
        !point.ok && (closed?.failedBefore ?? this.#report.tests.failed) === this.#report.tests.failed;
      if (!isGroup || unexplained) this.#count(point);
    });
  }

  #count(point: Result): void {
    const { tests, failures } = this.#report;
    if (point.skip || point.todo) tests.skipped += 1;
    else if (point.ok) tests.passed += 1;
    else {
      tests.failed += 1;
      if (failures.length < MAX_FAILURES) {
        failures.push({ name: boundText(point.fullname || point.name, FAILURE_BYTES), message: messageOf(point) });
      }
    }
  }

  #faultOfStream(): string | undefined {
    const { bailedOut, planStart, planEnd, count, syntheticPlan, results } = this.#parser;
    if (bailedOut) return "bailed out";
    if (count === 0) return undefined;
    if (planStart === -1 || syntheticPlan) return "has no plan, so it may have been cut short";
    if (planEnd - planStart + 1 !== count) return `planned ${planEnd - planStart + 1} tests and has ${count}`;
    return results?.ok || this.#report.tests.failed > 0 ? undefined : "is malformed";
  }
}

function messageOf({ diag }: Result): string {
  const text = [diag?.error, diag?.error?.message, diag?.message].find((each) => typeof each === "string");
  const compared =
    diag && "expected" in diag && "actual" in diag ? `expected ${shown(diag.expected)}, got ${shown(diag.actual)}` : "";
  return boundText(text?.trim() || compared, FAILURE_BYTES);
}

function shown(value: unknown): string {
  return typeof value === "object" && value !== null ? "an object" : String(value);
}
