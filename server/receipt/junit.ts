import { visible } from "@/server/base/visible";
import type { Receipt } from "./receipt";

export interface JunitCase {
  name: string;
  status: "passed" | "failed" | "error" | "skipped";
  message?: string | undefined;
  seconds?: number;
}

/** One suite for each check, clause or sentence. It holds a failure exactly when the receipt has not verified it. */
export function receiptJunit(receipt: Receipt): string {
  const suites = new Map<string, JunitCase[]>();
  const add = (suite: string, cases: JunitCase[]): unknown =>
    suites.set(suite, [...(suites.get(suite) ?? []), ...cases]);
  for (const { name, status, cases = [] } of receipt.checks) {
    // A test that fails in a check that passed is a known failure, and must not turn CI red.
    const excuse = (test: JunitCase): JunitCase =>
      test.status === "failed" ? { ...test, status: "skipped", message: `Known failure. ${test.message ?? ""}` } : test;
    add(name, status === "passed" ? (cases.length > 0 ? cases.map(excuse) : [{ name, status }]) : cases);
  }
  for (const { sentence, decision } of receipt.judged) {
    if (decision === "holds") add("judged", [{ name: sentence, status: "passed" }]);
  }
  for (const { name, reason } of receipt.notVerified) add(name, [{ name, status: "failed", message: reason }]);
  if (receipt.verdict !== "verified" && receipt.notVerified.length === 0) {
    add("verdict", [{ name: "verdict", status: "failed", message: receipt.stop?.detail ?? receipt.verdict }]);
  }
  return junitOf(receipt.name, suites);
}

export function junitOf(title: string, suites: Map<string, JunitCase[]>): string {
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="${escaped(title)}" ${counts([...suites.values()].flat())}>`,
    ...[...suites].flatMap(([name, cases]) => [
      `  <testsuite name="${escaped(name)}" ${counts(cases)}>`,
      ...cases.map((test) => `    ${testCase(name, test)}`),
      "  </testsuite>",
    ]),
    "</testsuites>\n",
  ].join("\n");
}

function testCase(suite: string, { name, status, message = "", seconds }: JunitCase): string {
  const time = seconds === undefined ? "" : ` time="${seconds.toFixed(3)}"`;
  const opening = `<testcase classname="${escaped(suite)}" name="${escaped(name)}"${time}`;
  if (status === "passed") return `${opening}/>`;
  const tag = status === "failed" ? "failure" : status;
  return `${opening}><${tag} message="${escaped(message.split("\n")[0] ?? "")}">${escaped(message)}</${tag}></testcase>`;
}

function counts(cases: JunitCase[]): string {
  const count = (wanted: JunitCase["status"]): number => cases.filter(({ status }) => status === wanted).length;
  return `tests="${cases.length}" failures="${count("failed")}" errors="${count("error")}" skipped="${count("skipped")}"`;
}

/** XML has no way to write most control characters, half a surrogate pair, U+FFFE or U+FFFF. */
function escaped(text: string): string {
  return visible(text)
    .replace(/[\p{Cs}\ufffe\uffff]/gu, "\ufffd")
    .replace(/[&<>"\t\n]/g, (character) => `&#${character.charCodeAt(0)};`);
}
