import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { decodeLeniently } from "@/server/base/decode";
import { BelayError } from "@/server/base/errors";
import { LEVELS, type ScanCheck } from "@/server/contract/kinds/scan";
import { counted } from "@/server/receipt/figures";
import { endingOf } from "@/server/run/stops";
import type { CommandOutcome } from "@/server/run/values";
import { WORKSPACE } from "@/server/sandbox/view";
import { findFiles, readFiles, removeFiles } from "@/server/workspace/loose-files";
import type { DeclaredContext, Finding } from "./context";
import { runForOutput } from "./printed";
import { failOnBadInput, statInside } from "./reading";
import { type Alert, readSarif } from "./sarif";

const MAX_SARIF_BYTES = 16 * 1024 * 1024;
const MAX_SOURCE_BYTES = 64 * 1024 * 1024;
const COMPARED_LINES = 10;
const COMPARED_CHARACTERS = 1000;
const SILENCER =
  /\b(nosec|nosem(grep)?|noqa|nolint|NOSONAR|eslint-disable|(gitleaks|trivy|checkov|tfsec):(allow|ignore|skip))\b/;

type Keyed = Alert & { code: string };
type Scan = { outcome: CommandOutcome } & ({ alerts: Keyed[]; reports: string[] } | { problem: string });

export async function checkScan(check: ScanCheck, context: DeclaredContext): Promise<Finding> {
  const { store, run } = context;
  const result = await scan(check, context, "result");
  if ("problem" in result)
    return { status: "no_evidence", reason: `The scanner ${result.problem}.`, outcome: result.outcome };
  const base = await scan(check, context, "base");
  if ("problem" in base) {
    return { status: "no_evidence", reason: `On the base, the scanner ${base.problem}.`, outcome: base.outcome };
  }

  const renamed = new Map((await store.changes(run.base.tree, run.tree)).map(({ from, path }) => [from, path]));
  const keyOf = ({ rule, code }: Keyed, path: string): string => JSON.stringify([rule, path, code]);
  // Counted, so that a second copy of an old finding is new.
  const unmatched = new Map<string, number>();
  for (const alert of base.alerts) {
    const key = keyOf(alert, renamed.get(alert.path) ?? alert.path);
    unmatched.set(key, (unmatched.get(key) ?? 0) + 1);
  }
  const fresh = result.alerts.filter((alert) => {
    const left = unmatched.get(keyOf(alert, alert.path)) ?? 0;
    unmatched.set(keyOf(alert, alert.path), left - 1);
    return left <= 0;
  });

  const old = result.alerts.length - fresh.length;
  const totals = `${fresh.length} new, ${old} already on the base, ${base.alerts.length - old} gone.`;
  const { outcome } = result;
  const artifacts = [];
  for (const [index, report] of result.reports.slice(0, 10).entries()) {
    artifacts.push(await context.saveArtifact(`scan${index === 0 ? "" : `-${index + 1}`}.sarif`, Buffer.from(report)));
  }
  if (fresh.length > 0) {
    const lines = fresh.map(({ path, line, rule, message }) => `${path}${line ? `:${line}` : ""} ${rule}: ${message}`);
    const reason = `The scan has ${counted(fresh.length, "finding")} that the base does not.`;
    return { status: "failed", reason, findings: [...lines, totals], artifacts };
  }
  // Scanners exit with a code of their own choice when they find something, so only the base shows which that is.
  if (outcome.exitCode !== 0 && outcome.exitCode !== base.outcome.exitCode) {
    return { status: "no_evidence", reason: `The scanner ${endingOf(outcome)}, and did not on the base.`, outcome };
  }
  return { status: "passed", findings: [totals], risks: await silencerRisks(context), artifacts };
}

function scan(
  { run, report, level }: ScanCheck,
  { withCopy, signal }: DeclaredContext,
  side: "base" | "result",
): Promise<Scan> {
  return withCopy(side, async ({ folder, inSandbox }) => {
    if (report) await removeFiles(folder, await findFiles(folder, report).catch(failOnBadInput));
    const limitBytes = report ? 0 : MAX_SARIF_BYTES;
    const { outcome, stdout } = await inSandbox((session) =>
      runForOutput(session, { script: run, limitBytes, signal }),
    );
    const refused = (problem: string): Scan => ({ outcome, problem });
    if (outcome.exitCode === null || outcome.exitCode >= 126) return refused(endingOf(outcome));
    const reports = report ? await readReports(folder, report) : stdout === undefined ? "it is over 16 MiB" : [stdout];
    if (typeof reports === "string") return refused(`left a report that cannot be read: ${reports}`);
    if (!reports.some((text) => text.trim())) return refused(`${endingOf(outcome)} and wrote no report`);

    const read = reports.map((text) => readSarif(text, [WORKSPACE, folder]));
    const fault = read.find((each) => typeof each === "string");
    if (fault) return refused(`wrote a report that ${fault}`);
    const alerts = read.flatMap((each) => (typeof each === "string" ? [] : each));
    if (outcome.exitCode !== 0 && alerts.length === 0) return refused(`${endingOf(outcome)} and reported nothing`);
    const counting = alerts.filter(({ severity }) => severity >= LEVELS.indexOf(level));
    return { outcome, reports, alerts: await withCode(folder, counting) };
  });
}

async function readReports(folder: string, pattern: string): Promise<string[] | string> {
  try {
    return (await readFiles(folder, pattern, MAX_SARIF_BYTES)).map(({ bytes }) => decodeLeniently(bytes));
  } catch (error) {
    if (error instanceof BelayError) return error.message.replace(/\.$/, "");
    throw error;
  }
}

/** A finding is known by the text that it points at, which stays the same when its line moves. */
async function withCode(folder: string, alerts: Alert[]): Promise<Keyed[]> {
  const sources = new Map<string, string[]>();
  let room = MAX_SOURCE_BYTES;
  for (const path of new Set(alerts.map((alert) => alert.path))) {
    const stats = await statInside(folder, path);
    if (!stats?.isFile() || stats.size > room) continue;
    room -= stats.size;
    sources.set(path, (await readFile(join(folder, path), "utf8").catch(() => "")).split("\n"));
  }
  return alerts.map((alert) => {
    const { path, line, endLine = line ?? 0, snippet, message } = alert;
    const lines = line ? sources.get(path)?.slice(line - 1, Math.min(endLine, line + COMPARED_LINES - 1)) : [];
    const code = lines?.map((each) => each.slice(0, COMPARED_CHARACTERS)).join("") || snippet || message;
    return { ...alert, code: code.replace(/\s+/g, "") };
  });
}

async function silencerRisks({ store, run }: DeclaredContext): Promise<string[]> {
  const lines = new TextDecoder().decode(await store.patch(run.base.tree, run.tree)).split("\n");
  const added = lines.filter((line) => line.startsWith("+") && SILENCER.test(line)).length;
  return added > 0 ? [`The work adds ${counted(added, "comment")} that can silence a scanner, such as "nosec".`] : [];
}
