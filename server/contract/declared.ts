import { z } from "zod";
import { oneLine } from "@/server/base/visible";
import { browserCheckSchema, describeBrowser } from "./kinds/browser";
import { describeFile, fileCheckSchema } from "./kinds/file";
import { describeHttp, httpCheckSchema } from "./kinds/http";
import { describeJson, jsonCheckSchema } from "./kinds/json";
import { describeMarkdown, markdownCheckSchema } from "./kinds/markdown";
import { describeMetric, metricCheckSchema } from "./kinds/metric";
import { describeScan, scanCheckSchema } from "./kinds/scan";
import { describeSql, sqlCheckSchema } from "./kinds/sql";
import { STAGES } from "./stages";

const common = { name: z.string(), stage: z.enum(STAGES), timeoutMs: z.number() };

/** A check that states what must be true, where a command check states what to run. */
export const declaredCheckSchema = z.discriminatedUnion("kind", [
  fileCheckSchema.extend(common),
  jsonCheckSchema.extend(common),
  markdownCheckSchema.extend(common),
  scanCheckSchema.extend(common),
  httpCheckSchema.extend(common),
  sqlCheckSchema.extend(common),
  browserCheckSchema.extend(common),
  metricCheckSchema.extend(common),
]);
export type DeclaredCheck = z.infer<typeof declaredCheckSchema>;

/** What it asks for, in one line, for the agent and the receipt. */
export function describeDeclared(check: DeclaredCheck): string {
  return oneLine(describe(check));
}

/** The command whose output decides the check. The scripts that it calls define the check, as a test command's do. */
export function judgingCommand(check: DeclaredCheck): string | undefined {
  return check.kind === "scan" || check.kind === "metric" ? check.run : undefined;
}

function describe(check: DeclaredCheck): string {
  switch (check.kind) {
    case "file":
      return describeFile(check);
    case "json":
      return describeJson(check);
    case "markdown":
      return describeMarkdown(check);
    case "scan":
      return describeScan(check);
    case "http":
      return describeHttp(check);
    case "sql":
      return describeSql(check);
    case "browser":
      return describeBrowser(check);
    case "metric":
      return describeMetric(check);
  }
}
