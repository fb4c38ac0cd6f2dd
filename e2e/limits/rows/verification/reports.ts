import { readReportFiles } from "@/server/verify/reports/read";
import { many, padded, page, quick, row, slow, x } from "../../row";
import { NO_EVIDENCE } from "./common";

const reportOf = (text) => readReportFiles([{ path: "report", bytes: Buffer.from(text) }]);
const isRead = (text) => (n) => {
  const { fault } = reportOf(text(n));
  return { ok: !fault, fault };
};
const junit = (attributes, inner = "") => `<testsuite><testcase ${attributes}>${inner}</testcase></testsuite>`;

export const REPORTS_ROWS = page("reports", "Reports", [
  row(
    "All report files of a check, or its TAP",
    "verify/reports/limits#MAX_REPORT_BYTES",
    "bytes",
    NO_EVIDENCE,
    slow(isRead((n) => padded("1..1\nok 1\n#", n))),
  ),
  row(
    "Tests in them",
    "verify/reports/limits#MAX_CASES",
    "",
    NO_EVIDENCE,
    slow(isRead((n) => `1..${n}\n${"ok - a\n".repeat(n)}`)),
  ),
  row(
    "A report's nesting",
    "verify/reports/limits#MAX_DEPTH",
    "levels",
    NO_EVIDENCE,
    quick(isRead((n) => junit('name="a"', "<a>".repeat(n - 2) + "</a>".repeat(n - 2)))),
  ),
  row(
    "Its lines, or its JSON objects and lists",
    "verify/reports/limits#MAX_ITEMS",
    "",
    NO_EVIDENCE,
    slow(isRead((n) => `1..1\nok 1\n${"a\n".repeat(n - 2)}`)),
  ),
  row(
    "Attributes of an XML element",
    "verify/reports/junit#MAX_ATTRIBUTES",
    "",
    NO_EVIDENCE,
    quick(isRead((n) => junit(many(n, (each) => `a${each}=""`).join(" ")))),
  ),
  row(
    "A test's name",
    "verify/reports/limits#MAX_NAME_LENGTH",
    "characters",
    "Cut",
    quick((n) => reportOf(junit(`name="${x(n)}"`)).cases[0].name === x(n)),
  ),
  row(
    "A failure's text",
    "verify/reports/limits#MAX_MESSAGE_BYTES",
    "bytes",
    "Cut",
    quick((n) => reportOf(junit('name="a"', `<failure>${x(n)}</failure>`)).cases[0].message === x(n)),
  ),
]);
