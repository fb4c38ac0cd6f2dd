import type { TestCase } from "@/server/run/evidence";
import { type Reading, reportOf } from "./cases";
import { readCtrf } from "./ctrf";
import { readJunit } from "./junit";
import { MAX_CASES, MAX_REPORT_BYTES, Unreadable } from "./limits";
import type { TestReport } from "./report";
import { hasNodeSpec } from "./runners/node-spec";
import { recognise } from "./runners/recognise";
import { looksLikeTap, readTapText } from "./tap";
import { decode, plain, shorten } from "./text";

export { MAX_REPORT_BYTES };

const TOO_LARGE = `is over the limit of ${MAX_REPORT_BYTES / 2 ** 20} MB`;
const ASK_NODE_FOR_TAP = "Give node --test-reporter=tap: since Node 23, it prints no TAP by default.";
const SNIFFED_LENGTH = 512;

/** Merges JUnit, TAP and CTRF files, each known by its content. One bad file is a fault of the whole. */
export function readReportFiles(files: { path: string; bytes: Uint8Array }[]): TestReport {
  if (files.length === 0) return reportOf([], "It wrote no report file.");
  const cases: TestCase[] = [];
  let fault: string | undefined;
  let size = 0;
  for (const { path, bytes } of files) {
    const subject = `The report ${JSON.stringify(shorten(path, 200))}`;
    size += bytes.length;
    if (size > MAX_REPORT_BYTES) {
      return reportOf(cases, `${subject}${size > bytes.length ? ", with those before it," : ""} ${TOO_LARGE}.`);
    }
    const reading = attempt(() => readFile(bytes));
    if (cases.length + reading.cases.length > MAX_CASES) {
      return reportOf(cases, `${subject}, with those before it, has more than ${MAX_CASES} tests.`);
    }
    for (const test of reading.cases) cases.push(test);
    if (reading.flaw) fault ??= `${subject} ${reading.flaw}.`;
  }
  return reportOf(cases, fault);
}

export function readTap(stdout: Uint8Array): TestReport {
  if (stdout.length > MAX_REPORT_BYTES) return reportOf([], `Its standard output ${TOO_LARGE}.`);
  const text = plain(decode(stdout));
  const { cases, flaw } = attempt(() => readTapText(text));
  const fix = flaw && hasNodeSpec(text) ? ` ${ASK_NODE_FOR_TAP}` : "";
  return reportOf(cases, flaw && `Its standard output ${flaw}.${fix}`);
}

/**
 * The tests of a check that names no report, or undefined when its output does not say how many ran.
 * `combined` is stdout and stderr together, and may be cut in the middle. `cases` is all the tests or none.
 */
export function recogniseOutput(stdout: Uint8Array, combined: string): TestReport | undefined {
  try {
    return recognise(stdout.length > MAX_REPORT_BYTES ? "" : plain(decode(stdout)), plain(combined));
  } catch (error) {
    if (error instanceof Unreadable) return reportOf([], `Its output ${error.message}.`);
    throw error;
  }
}

function readFile(bytes: Uint8Array): Reading {
  const decoded = decode(bytes);
  if (decoded.slice(0, SNIFFED_LENGTH).includes("\0")) throw new Unreadable("is binary, not JUnit XML, TAP or CTRF");
  const text = plain(decoded);
  const first = text.trimStart()[0];
  if (first === undefined) throw new Unreadable("is empty");
  if (first === "<") return readJunit(text);
  if (looksLikeTap(text) || /^(?:(?:not )?ok\b|1\.\.\d)/.test(text)) return readTapText(text);
  if (first === "{" || first === "[") return readCtrf(text.trimStart());
  throw new Unreadable("is not JUnit XML, TAP or CTRF");
}

function attempt(read: () => Reading): Reading {
  try {
    return read();
  } catch (error) {
    if (error instanceof Unreadable) return { cases: [], flaw: error.message };
    throw error;
  }
}
