import { posix } from "node:path";
import { unescape } from "node:querystring";
import { z } from "zod";
import { LEVELS } from "@/server/contract/kinds/scan";

const MAX_RESULTS = 50_000;

const text = z.object({ text: z.string().nullish() });
const artifact = z.object({ uri: z.string().nullish(), index: z.number().nullish() });
const region = z.object({ startLine: z.number().nullish(), endLine: z.number().nullish(), snippet: text.nullish() });
const rule = z.object({ id: z.string(), defaultConfiguration: z.object({ level: z.string().nullish() }).nullish() });

const resultSchema = z.object({
  ruleId: z.string().nullish(),
  ruleIndex: z.number().nullish(),
  kind: z.string().nullish(),
  level: z.string().nullish(),
  message: text.nullish(),
  locations: z
    .array(
      z.object({
        physicalLocation: z.object({ artifactLocation: artifact.nullish(), region: region.nullish() }).nullish(),
      }),
    )
    .nullish(),
});

const runSchema = z.object({
  tool: z.object({ driver: z.object({ name: z.string(), rules: z.array(z.unknown()).nullish() }) }),
  invocations: z.array(z.unknown()).nullish(),
  artifacts: z.array(z.unknown()).nullish(),
  /** SARIF leaves this out when the scan did not take place. */
  results: z.array(z.unknown()).max(MAX_RESULTS),
});
const failedInvocation = z.object({ executionSuccessful: z.literal(false) });

export interface Alert {
  rule: string;
  /** An index into `LEVELS`, or -1 for none. */
  severity: number;
  message: string;
  path: string;
  line: number | undefined;
  endLine: number | undefined;
  snippet: string | undefined;
}

/** The alerts, or the end of a sentence on why the report is no evidence. A suppressed alert still counts. */
export function readSarif(source: string, roots: string[]): Alert[] | string {
  let runs: unknown;
  try {
    runs = (JSON.parse(source) as { runs?: unknown } | null)?.runs;
  } catch {
    return "is not JSON, or was cut short";
  }
  if (!Array.isArray(runs) || runs.length === 0) return 'is not SARIF: it has no "runs"';
  const alerts: Alert[] = [];
  for (const each of runs) {
    const run = runSchema.safeParse(each).data;
    if (!run) return `has a run with no tool, no "results", or over ${MAX_RESULTS} of them`;
    if (run.invocations?.some((call) => failedInvocation.safeParse(call).success)) return "says that the scan failed";
    const rules = (run.tool.driver.rules ?? []).map((entry) => rule.safeParse(entry).data);
    const levels = new Map(rules.map((entry) => [entry?.id, entry?.defaultConfiguration?.level]));
    for (const entry of run.results) {
      const result = resultSchema.safeParse(entry).data;
      if (!result) return "has a result that is not SARIF";
      if (["pass", "notApplicable"].includes(result.kind ?? "")) continue;
      const id = result.ruleId ?? rules[result.ruleIndex ?? -1]?.id ?? run.tool.driver.name;
      const level = result.level ?? levels.get(id) ?? "warning";
      const { artifactLocation: file, region: place } = result.locations?.[0]?.physicalLocation ?? {};
      const listed = z.object({ location: artifact }).safeParse(run.artifacts?.[file?.index ?? -1]).data;
      alerts.push({
        rule: id,
        severity: level === "none" ? -1 : LEVELS.indexOf(LEVELS.find((known) => known === level) ?? "error"),
        message: result.message?.text ?? "",
        path: relativePath(file?.uri ?? listed?.location.uri ?? "", roots),
        line: place?.startLine ?? undefined,
        endLine: place?.endLine ?? undefined,
        snippet: place?.snippet?.text ?? undefined,
      });
    }
  }
  return alerts;
}

function relativePath(uri: string, roots: string[]): string {
  const path = posix.normalize(unescape(uri.replace(/^file:\/\//, "")));
  const root = roots.find((folder) => path.startsWith(`${folder}/`));
  return root ? path.slice(root.length + 1) : path;
}
