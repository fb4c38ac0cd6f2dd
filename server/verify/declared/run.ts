import type { DeclaredCheck } from "@/server/contract/declared";
import { checkBrowser } from "./browser";
import type { DeclaredContext, Finding } from "./context";
import { checkFile } from "./file";
import { bounded, Concluded } from "./findings";
import { checkHttp } from "./http";
import { checkJson } from "./json";
import { checkMarkdown } from "./markdown";
import { checkMetric } from "./metric";
import { checkScan } from "./scan";
import { checkSql } from "./sql";

/** Throws `CannotRun` when something that the check stands on does not work. */
export async function runDeclared(check: DeclaredCheck, context: DeclaredContext): Promise<Finding> {
  try {
    return bounded(await runKind(check, context));
  } catch (error) {
    if (error instanceof Concluded) return bounded({ status: error.status, reason: error.message });
    throw error;
  }
}

function runKind(check: DeclaredCheck, context: DeclaredContext): Promise<Finding> {
  switch (check.kind) {
    case "file":
      return checkFile(check, context);
    case "json":
      return checkJson(check, context);
    case "markdown":
      return checkMarkdown(check, context);
    case "scan":
      return checkScan(check, context);
    case "http":
      return checkHttp(check, context);
    case "sql":
      return checkSql(check, context);
    case "browser":
      return checkBrowser(check, context);
    case "metric":
      return checkMetric(check, context);
  }
}
