import type { DiagnosisView } from "@/server/api/diagnosis-views";
import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { readCount, readUsd } from "@/server/contract/quantities";
import { Refusal } from "@/server/contract/scalar";
import { counted, formatUsd } from "@/server/receipt/figures";
import {
  CAUSE_WORDS,
  describeLabeller,
  describeLabels,
  describeWaiting,
  LABELLED_WORDS,
  MAX_LABELLER_SCRIPT,
  type Cause,
  type LabelledRuns,
  type Scope,
} from "@/server/run/diagnosis";
import { withConnection } from "../connect";
import { EXIT } from "../exit";
import { print, printJson, table, tell, type JsonOption } from "../output";
import type { ProjectOption } from "../project-option";
import { readProse } from "../written-file";

type Options = JsonOption & ProjectOption;

interface DiagnoseOptions extends JsonOption {
  label?: boolean;
  cause?: Cause;
  reason?: string;
  signature?: string;
  event?: string[];
  uncorrect?: boolean;
}

interface PatternOptions extends Options {
  scope?: Scope;
  cause?: Cause;
  days?: string;
  limit?: string;
}

export async function diagnose(runId: string, options: DiagnoseOptions): Promise<number> {
  const { json, label, cause, reason, signature, event, uncorrect } = options;
  if (cause && reason === undefined) throw new BelayError("bad_input", "Say what went wrong with --reason.");
  if (!cause && (reason ?? signature ?? event) !== undefined)
    throw new BelayError("bad_input", "--reason, --signature and --event belong to a correction. Add --cause.");
  const events = event?.map((seq) => given("--event", seq, readCount)!);
  const view = await withConnection(({ api: { diagnoses } }) => {
    if (cause) return diagnoses.correct.mutate({ runId, cause, reason: reason!, signature, events });
    if (uncorrect) return diagnoses.uncorrect.mutate({ runId });
    return label ? diagnoses.label.mutate({ runId }) : diagnoses.get.query({ runId });
  });
  if (json) printJson(view);
  else print(textOf(view));
  return label && view.labeller?.note ? EXIT.notVerified : EXIT.ok;
}

function textOf({ runId, diagnosis, absence, runsAlike, replaces, labeller }: DiagnosisView): string {
  if (!diagnosis) return `${runId} has no diagnosis. ${absence}`;
  const { cause, labelledBy, summary, citations, signature, patternKey, scope, fromRunId } = diagnosis;
  const after = [
    `Pattern: ${signature} (${counted(runsAlike, "run")}: belay patterns ${patternKey}${scope === "work" ? "" : ` --scope ${scope}`})`,
    ...(fromRunId ? [`It happened in ${fromRunId}.`] : []),
    ...replaces.map((earlier) => `In place of: ${CAUSE_WORDS[earlier.cause]}, ${describeLabeller(earlier.labelledBy)}`),
    ...(labeller?.note ? [`The labeller: ${labeller.note}`] : []),
  ];
  return [
    oneLine(`${CAUSE_WORDS[cause]}, ${describeLabeller(labelledBy)}`),
    oneLine(summary),
    "",
    table(citations.map(({ seq, why }) => [`event ${seq}`, oneLine(why)])),
    "",
    ...after.map((line) => oneLine(line)),
  ].join("\n");
}

export async function patterns(key: string | undefined, options: PatternOptions): Promise<number> {
  const { json, project, scope, cause } = options;
  const [days, limit] = [given("--days", options.days, readCount), given("--limit", options.limit, readCount)];
  if (key !== undefined) return pattern({ key, project, scope, days, limit }, json);
  const { items, nextCursor, waiting } = await withConnection(({ api }) =>
    api.patterns.list.query({ project, scope, cause, days, limit }),
  );
  const rows = items.map((each) => [
    each.key,
    String(each.runs),
    each.lastAt.slice(0, 10),
    CAUSE_WORDS[each.cause],
    oneLine([each.signature, describeLabels(each.labels)].filter(Boolean).join(" | ")),
  ]);
  if (json) printJson(items);
  else
    print(rows.length > 0 ? table([["KEY", "RUNS", "LAST", "CAUSE", "SIGNATURE"], ...rows]) : "There is no pattern.");
  if (nextCursor) tell("There are rarer ones. Raise --limit, or name a --cause.");
  if (waiting > 0) tell(describeWaiting(waiting));
  return EXIT.ok;
}

async function pattern(
  input: { key: string; project?: string | undefined; scope?: Scope | undefined } & Record<
    "days" | "limit",
    number | undefined
  >,
  json: boolean | undefined,
): Promise<number> {
  const [found, { items }] = await withConnection(({ api }) =>
    Promise.all([api.patterns.get.query(input), api.patterns.runs.query(input)]),
  );
  const { cause, signature, runs, firstAt, lastAt, shared, runsCompared } = found;
  const rows = items.map(({ runId, at, labelledBy, summary }) => [
    runId,
    at.slice(0, 10),
    oneLine(describeLabeller(labelledBy)),
    oneLine(summary),
  ]);
  const lines = [
    `${CAUSE_WORDS[cause]}: ${signature}`,
    `${counted(runs, "run")}, from ${firstAt.slice(0, 10)} to ${lastAt.slice(0, 10)}.`,
    ...shared.map(({ kind, name, runs: having }) => `${having} of ${runsCompared} share the ${kind} ${name}`),
  ].map((line) => oneLine(line));
  if (json) printJson({ ...found, items });
  else print([...lines, "", table([["RUN", "FINISHED", "LABEL", "SUMMARY"], ...rows])].join("\n"));
  return EXIT.ok;
}

export async function showLabeller({ json, project }: Options): Promise<number> {
  const { labeller } = await withConnection(({ api }) => api.diagnoses.overview.query({ project, days: 1 }));
  return toldOf(labeller, json);
}

export async function setLabeller(
  options: Options & { model: string; labels?: LabelledRuns; usd?: string },
): Promise<number> {
  const { json, project, model, labels } = options;
  const usd = given("--usd", options.usd, readUsd);
  const [, file] = /^replay\/(.+)/is.exec(model) ?? [];
  const script = file === undefined ? undefined : await readProse(file, MAX_LABELLER_SCRIPT);
  const input = { project, model, script, labels, usd };
  return toldOf(await withConnection(({ api }) => api.diagnoses.setLabeller.mutate(input)), json);
}

export async function removeLabeller({ json, project }: Options): Promise<number> {
  const result = await withConnection(({ api }) => api.diagnoses.removeLabeller.mutate({ project }));
  if (json) printJson(result);
  else print("The project has no labeller now.");
  return EXIT.ok;
}

function toldOf(
  labeller: { model: string; scripted: boolean; labels: LabelledRuns; usd: number } | null,
  json: boolean | undefined,
): number {
  const name = labeller && `${labeller.model}${labeller.scripted ? " (scripted)" : ""}`;
  const terms = labeller && `${LABELLED_WORDS[labeller.labels].toLowerCase()}, for up to ${formatUsd(labeller.usd)}`;
  if (json) printJson(labeller);
  else print(labeller ? oneLine(`${name} labels ${terms} each.`) : "The project has no labeller.");
  return EXIT.ok;
}

function given(option: string, text: string | undefined, read: (text: string) => number | Refusal): number | undefined {
  const value = text === undefined ? undefined : read(text);
  if (value instanceof Refusal) throw new BelayError("bad_input", `${option}: ${value.message}`);
  return value;
}
