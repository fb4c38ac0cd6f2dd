import { oneLine } from "@/server/base/visible";
import type { Check } from "./contract";
import type { DeclaredCheck } from "./declared";
import { DEFAULTS } from "./defaults";
import { normaliseBrowser } from "./kinds/browser";
import { normaliseFile } from "./kinds/file";
import { normaliseHttp } from "./kinds/http";
import { normaliseJson } from "./kinds/json";
import { normaliseMarkdown } from "./kinds/markdown";
import { normaliseMetric } from "./kinds/metric";
import { normaliseScan } from "./kinds/scan";
import { normaliseSql } from "./kinds/sql";
import { STAGES } from "./stages";
import type { WrittenCheck } from "./written-check";

type OwnFields<Each> = Each extends unknown ? Omit<Each, "name" | "stage" | "timeoutMs"> : never;
type Terms = OwnFields<DeclaredCheck>;

const READS_FILES: Terms["kind"][] = ["file", "json", "markdown"];

/** Undefined for a command check. */
export function normaliseDeclared(
  written: WrittenCheck,
  { hasServices, builds }: { hasServices: boolean; builds: Check[] },
): DeclaredCheck | undefined {
  const terms = termsOf(written, hasServices);
  if (!terms) return undefined;
  // It may read what a build makes, so by default it never runs before one.
  const earliest = [READS_FILES.includes(terms.kind) ? "unit" : "integration", ...builds.map(({ stage }) => stage)];
  const check = {
    name: nameOf(written),
    stage: written.stage ?? STAGES.findLast((stage) => earliest.includes(stage)),
    timeoutMs: written.timeout ?? DEFAULTS.timeoutMinutes * 60_000,
    ...terms,
  };
  // So that a contract equals its own JSON.
  return JSON.parse(JSON.stringify(check)) as DeclaredCheck;
}

/** The name of any check, whether it is a command or declared. */
export function nameOf(written: WrittenCheck): string {
  const terms = termsOf(written, false);
  return written.name ?? (terms ? oneLine(`${terms.kind} ${subjectOf(terms)}`) : (written.run ?? ""));
}

function subjectOf(terms: Terms): string {
  if ("path" in terms) return terms.path;
  if ("run" in terms) return terms.run;
  return terms.kind === "sql" ? terms.query : terms.url;
}

function termsOf(written: WrittenCheck, hasServices: boolean): Terms | undefined {
  if (written.file) return normaliseFile(written.file);
  if (written.json) return normaliseJson(written.json);
  if (written.markdown) return normaliseMarkdown(written.markdown);
  if (written.scan) return normaliseScan(written.scan);
  if (written.http) return normaliseHttp(written.http, hasServices);
  if (written.sql) return normaliseSql(written.sql, hasServices);
  if (written.browser) return normaliseBrowser(written.browser);
  return written.metric && normaliseMetric(written.metric);
}
