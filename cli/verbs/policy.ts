import { BelayError } from "@/server/base/errors";
import { oneLine, visible } from "@/server/base/visible";
import { formatProblem } from "@/server/contract/parse";
import type { ChangedCall, Replay } from "@/server/learning/replay";
import type { Suggestion } from "@/server/learning/suggestions";
import { parsePolicy } from "@/server/policy/parse-policy";
import { counted } from "@/server/receipt/figures";
import type { PolicyLayer } from "@/server/run/rights";
import { withConnection } from "../connect";
import { readText } from "../contract-file";
import { EXIT } from "../exit";
import { print, printJson, tell, type JsonOption } from "../output";
import type { ProjectOption } from "../project-option";

interface PolicyOptions extends JsonOption, ProjectOption {
  level?: PolicyLayer["level"];
  basedOn?: string;
  runs?: string;
}

export function show({ level, project, json }: PolicyOptions): Promise<number> {
  return withConnection(async ({ api }) => {
    const policy = await api.policies.get.query({ project, level });
    if (json) printJson(policy);
    else {
      const saved = `version ${policy.version}, saved by ${oneLine(policy.savedBy ?? "")} at ${policy.savedAt}`;
      tell(policy.version === 0 ? `The ${level} has no policy yet.` : `The ${level}'s policy, ${saved}.`);
      print(visible(policy.text).trimEnd());
    }
    return EXIT.ok;
  });
}

export async function save(file: string, options: PolicyOptions): Promise<number> {
  const { level, project, json } = options;
  const given = wholeNumber("--based-on", options.basedOn);
  const text = await loadPolicy(file, options);
  if (text === undefined) return EXIT.badInput;
  return withConnection(async ({ api }) => {
    const basedOn = given ?? (await api.policies.get.query({ project, level })).version;
    const saved = await api.policies.save.mutate({ project, level, text, basedOn });
    if (json) printJson(saved);
    else print(`Saved version ${saved.version} of the ${level}'s policy. It holds from each run's next call.`);
    return EXIT.ok;
  });
}

export async function test(file: string, options: PolicyOptions): Promise<number> {
  const runs = wholeNumber("--runs", options.runs);
  const text = await loadPolicy(file, options);
  if (text === undefined) return EXIT.badInput;
  return withConnection(async ({ api }) => {
    const replay = await api.policies.replay.mutate({ project: options.project, level: options.level, text, runs });
    if (options.json) printJson(replay);
    else print(`${visible(file)} is valid, and its examples hold.\n${replayText(replay)}`);
    return EXIT.ok;
  });
}

export async function suggest({ level, project, json, runs: given }: PolicyOptions): Promise<number> {
  const runs = wholeNumber("--runs", given);
  return withConnection(async ({ api }) => {
    const { items } = await api.policies.suggestions.query({ project, runs });
    const wanted = items.filter((item) => !level || item.level === level);
    if (json) printJson(wanted);
    else
      print(
        wanted.map(suggestionText).join("\n\n") || "Nothing to suggest. That takes 5 plain approvals under one rule.",
      );
    return EXIT.ok;
  });
}

/** The file's text if it is valid. Its problems and warnings go to stderr. */
async function loadPolicy(file: string, { json }: JsonOption): Promise<string | undefined> {
  const text = await readText(file, "policy");
  const parsed = parsePolicy(text);
  const remarks = parsed.ok
    ? parsed.warnings.map((each) => ({ ...each, message: `warning: ${each.message}` }))
    : parsed.problems;
  for (const remark of remarks) tell(visible(formatProblem(file, remark)));
  if (!parsed.ok && json) printJson({ valid: false, problems: parsed.problems });
  return parsed.ok ? text : undefined;
}

function wholeNumber(option: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new BelayError("bad_input", `${option} takes a whole number, not "${oneLine(text, 40)}".`);
}

export function replayText({ totals, changes, partial }: Replay): string {
  const { runs, calls, changed, stricter, looser, deniedNowAllowed } = totals;
  return [
    `Of ${counted(calls, "call")} in ${counted(runs, "run")}, ${changed} would change: ${stricter} stricter, ${looser} looser.`,
    ...(deniedNowAllowed > 0 ? [`It would allow ${counted(deniedNowAllowed, "call")} that a person denied.`] : []),
    ...changes.map(changeText),
    ...(changes.length < changed ? [`${changed - changes.length} more are not listed.`] : []),
    ...(partial ? ["Older calls were not replayed."] : []),
  ].join("\n");
}

function changeText({ runId, tool, args, before, after, answer }: ChangedCall): string {
  const said = answer ? `; ${answer.decision}${answer.by ? ` by ${answer.by}` : ""}` : "";
  const call = `${runId}  ${oneLine(tool)} ${oneLine(JSON.stringify(args), 120)}`;
  return `  ${call}\n    ${oneLine(`${before.outcome} (${before.rule}${said}) → ${after.outcome} (${after.rule})`)}`;
}

function suggestionText({ rule, tool, approvals, level, contract, change, unbounded, replay }: Suggestion): string {
  return [
    oneLine(`"${rule}" held ${approvals} calls of ${tool}, and each was approved as it was.`),
    contract === null ? `In the ${level}'s policy:` : `In the contract "${oneLine(contract)}", under policy:`,
    visible(change),
    ...(unbounded.length > 0 ? [`This leaves free: ${oneLine(unbounded.join(", "))}.`] : []),
    replayText(replay),
  ].join("\n");
}
