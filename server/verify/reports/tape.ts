import { countCases, type TestNode } from "./cases";

/** A comment, and how many test points came before it. */
export interface Heading {
  text: string;
  position: number;
}

const TAPE_SUMMARY = /^pass {2}\d+$/;

/**
 * tape gives a test's name as a comment and each assertion as a point. A fix changes which assertions
 * run and what they are called, so the stable unit is the test. Any other stream is left as it is.
 */
export function groupAssertions(points: TestNode[], headings: Heading[]): TestNode[] {
  const isTape = headings.some(({ text, position }) => position === points.length && TAPE_SUMMARY.test(text));
  if (!isTape || headings[0]?.position !== 0 || points.some((point) => point.children)) return points;
  return headings.flatMap(({ text, position }, index): TestNode[] => {
    const assertions = points.slice(position, headings[index + 1]?.position);
    if (assertions.length === 0) return text.startsWith("SKIP ") ? [{ name: text.slice(5), status: "skipped" }] : [];
    const counts = countCases(assertions);
    const status = counts.failed > 0 ? "failed" : counts.passed > 0 ? "passed" : "skipped";
    const failures = assertions.filter((point) => point.status === "failed");
    const message = failures.map((point) => `${point.name}\n${point.message ?? ""}`).join("\n");
    return [{ name: text, status, message, assertions: counts }];
  });
}
