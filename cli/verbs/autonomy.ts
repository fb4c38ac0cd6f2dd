import type { DialView } from "@/server/automation/autonomy/views";
import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { contractWords, evidenceWords, levelWords, nextStepWords } from "@/server/receipt/dial-words";
import { counted } from "@/server/receipt/figures";
import { CAUSE_WORDS, type AuditDecision, type DialLevel, type Tolerable } from "@/server/run/dial";
import { withConnection } from "../connect";
import { EXIT } from "../exit";
import { print, printJson, table, type JsonOption } from "../output";
import type { ProjectOption } from "../project-option";

type Options = JsonOption & ProjectOption & { reason?: string };

interface SetOptions extends Options, Partial<Record<"share" | "audit" | "maxFiles" | "maxLines", number>> {
  level?: string;
  contract?: string[];
  anyContract?: boolean;
  path?: string[];
  exclude?: string[];
  tolerate?: string[];
  tool?: string[];
}

export async function show(kind: string | undefined, { json, project }: Options): Promise<number> {
  const dials = await withConnection(async ({ api }) =>
    kind === undefined
      ? (await api.autonomy.list.query({ project })).items
      : [await api.autonomy.get.query({ project, kind })],
  );
  if (json) printJson(kind === undefined ? dials : dials[0]);
  else print(dials.map(dialText).join("\n\n"));
  return EXIT.ok;
}

export async function set(kind: string, options: SetOptions): Promise<number> {
  const { json, level, contract, anyContract, path, exclude, tolerate, tool, ...plain } = options;
  if (anyContract && contract) throw new BelayError("bad_input", "Give --contract or --any-contract, not both.");
  const unlessNone = (items: string[] | undefined): string[] | undefined => items?.filter((item) => item !== "none");
  const setting = {
    ...plain,
    kind,
    level: level?.toLowerCase() as DialLevel | undefined,
    contracts: anyContract ? ("any" as const) : contract,
    paths: path,
    exclude: unlessNone(exclude),
    tolerate: unlessNone(tolerate?.flatMap((each) => each.toLowerCase().match(/[^\s,]+/g) ?? [])) as
      Tolerable[] | undefined,
    tools: unlessNone(tool)?.map(readTool),
  };
  const dial = await withConnection(({ api }) => api.autonomy.set.mutate(setting));
  if (json) printJson(dial);
  else
    print(
      `${dialText(dial)}${dial.level === "review" && !level ? '\nThese terms hold once you add "--level accept".' : ""}`,
    );
  return EXIT.ok;
}

function readTool(text: string): { name: string; perRun: number; perDay: number } {
  const [, name, perRun, perDay] = /^([^:]+):(\d+):(\d+)$/.exec(text.trim()) ?? [];
  if (name) return { name, perRun: Number(perRun), perDay: Number(perDay) };
  throw new BelayError(
    "bad_input",
    `--tool ${oneLine(text, 100)} has no caps. Write NAME:PER_RUN:PER_DAY, such as post_comment:2:50.`,
  );
}

export async function lower(kind: string, { json, project, reason }: Options): Promise<number> {
  const dial = await withConnection(({ api }) => api.autonomy.lower.mutate({ project, kind, reason }));
  if (json) printJson(dial);
  else print(`People ${dial.lowered ? "now" : "already"} review all work of the kind ${dial.kind}.`);
  return EXIT.ok;
}

export async function history(kind: string | undefined, { json, project }: Options): Promise<number> {
  const { items } = await withConnection(({ api }) => api.autonomy.history.query({ project, kind }));
  const rows = items.map((change) => [
    change.at.slice(0, 16).replace("T", " "),
    `${change.kind} v${change.version}`,
    levelWords(change.level, change.terms),
    oneLine(
      [`${CAUSE_WORDS[change.cause]} (${change.by})`, change.runId, change.reason].filter(Boolean).join(": "),
      200,
    ),
  ]);
  if (json) printJson(items);
  else print(rows.length === 0 ? "No dial has been set." : table([["WHEN (UTC)", "DIAL", "SETTING", "WHY"], ...rows]));
  return EXIT.ok;
}

export async function why(runId: string, { json }: JsonOption): Promise<number> {
  const decision = await withConnection(({ api }) => api.autonomy.decision.query({ runId }));
  const { state, kind, version, audit, reasons } = decision;
  if (json) printJson(decision);
  else if (state === "pending") print("It waits for the dial. A pause or the stop switch puts that off.");
  else if (state === "accepted")
    print(`Version ${version} of the dial for ${kind} accepted it.${audit ? ` Its audit is ${audit}.` : ""}`);
  else print(["The dial left it to a person.", ...reasons.map((reason) => `- ${reason}`)].join("\n"));
  return EXIT.ok;
}

export function auditing(decision: AuditDecision): (runId: string, options: Options) => Promise<number> {
  return async (runId, { json, reason }) => {
    const result = await withConnection(({ api }) => api.autonomy.audit.mutate({ runId, decision, reason }));
    if (json) printJson(result);
    else print(`You ${decision} ${runId}.${result.lowered ? " People now review all work of its kind." : ""}`);
    return EXIT.ok;
  };
}

function dialText(dial: DialView): string {
  const { kind, level, terms, tools, recommendation } = dial;
  const { earned, next } = recommendation;
  const grants = terms.tools.map(({ name, perRun, perDay }, index) => {
    const { today, changed } = tools[index] ?? {};
    return [
      "Unasked",
      `${name}: ${perRun} a run, ${today} of ${perDay} today${changed ? "; it has changed, so it asks" : ""}`,
    ];
  });
  const granted = [
    [
      "So far",
      `${dial.accepted} of ${counted(dial.eligible, "eligible run")} accepted, ${counted(dial.openAudits, "audit")} open`,
    ],
    ["From", contractWords(terms)],
    ["Paths", `${terms.paths.join(", ")}${terms.exclude.length > 0 ? `; never ${terms.exclude.join(", ")}` : ""}`],
    ["Size", `up to ${counted(terms.maxFiles, "file")} and ${counted(terms.maxLines, "line")}`],
    ["Risks", terms.tolerate.join(", ") || "none passes"],
    ...(level === "act" ? grants : []),
  ];
  const rows = [
    ...(level === "review" ? [] : granted),
    ["Evidence", evidenceWords(recommendation)],
    [
      "Recommended",
      `${levelWords(earned.level, earned)}.${dial.exceedsEvidence ? " The dial is set higher than that." : ""}`,
    ],
    ...(next ? [["Next", nextStepWords(next)]] : []),
  ];
  return `${kind}: ${levelWords(level, terms)}\n${table(rows.map((row) => ["", ...row.map((cell) => oneLine(cell, 2000))]))}`;
}
