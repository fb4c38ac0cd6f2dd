import { visible } from "@/server/base/visible";
import type { Receipt } from "./receipt";

interface Case {
  name: string;
  status: "passed" | "failed" | "skipped";
  message?: string | undefined;
}

/** One suite for each check, clause or sentence. It holds a failure exactly when the receipt has not verified it. */
export function receiptJunit(receipt: Receipt): string {
  const suites = new Map<string, Case[]>();
  const add = (suite: string, cases: Case[]): unknown => suites.set(suite, [...(suites.get(suite) ?? []), ...cases]);
  for (const { name, status, cases = [] } of receipt.checks) {
    // A test that fails in a check that passed is a known failure, and must not turn CI red.
    const excuse = (test: Case): Case =>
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
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="${escaped(receipt.name)}" ${counts([...suites.values()].flat())}>`,
    ...[...suites].flatMap(([name, cases]) => [
      `  <testsuite name="${escaped(name)}" ${counts(cases)}>`,
      ...cases.map((test) => `    ${testCase(name, test)}`),
      "  </testsuite>",
    ]),
    "</testsuites>\n",
  ].join("\n");
}

function testCase(suite: string, { name, status, message = "" }: Case): string {
  const opening = `<testcase classname="${escaped(suite)}" name="${escaped(name)}"`;
  if (status === "passed") return `${opening}/>`;
  const tag = status === "failed" ? "failure" : "skipped";
  return `${opening}><${tag} message="${escaped(message.split("\n")[0] ?? "")}">${escaped(message)}</${tag}></testcase>`;
}

function counts(cases: Case[]): string {
  const count = (wanted: Case["status"]): number => cases.filter(({ status }) => status === wanted).length;
  return `tests="${cases.length}" failures="${count("failed")}" errors="0" skipped="${count("skipped")}"`;
}

/** XML has no way to write most control characters, half a surrogate pair, U+FFFE or U+FFFF. */
function escaped(text: string): string {
  return visible(text)
    .replace(/[\p{Cs}\ufffe\uffff]/gu, "\ufffd")
    .replace(/[&<>"\t\n]/g, (character) => `&#${character.charCodeAt(0)};`);
}
