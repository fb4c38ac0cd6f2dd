import { oneLine, visible } from "@/server/base/visible";
import type { ImprovementView, ProposalView, RoundView } from "@/server/learning/loop/read";
import { counted, formatUsd } from "@/server/receipt/figures";
import { formatGain, formatP, formatRate, formatShare, SPLIT_WORDS } from "@/server/run/evals";
import { GROUND_WORDS, STAGE_WORDS, type ProposedEdit } from "@/server/run/improvements";
import { SPLITS } from "@/server/run/trial";
import { table } from "../output";

type Brief = Pick<ProposalView, "id" | "status" | "ground" | "title">;

export function standingOf({ status, ground }: Pick<Brief, "status" | "ground">): string {
  return ground ? `${status} (${GROUND_WORDS[ground]})` : status;
}

export function proposalLine(proposal: Brief): string {
  return `${proposal.id} ${standingOf(proposal)}: ${proposal.title}`;
}

export function improvementText(view: ImprovementView): string {
  const { id, baseline, suite, cases, proposer, spent, budget, score } = view;
  const usd = `${formatUsd(spent.usd)}${spent.isUnpriced ? " and what has no known price" : ""}`;
  const accepted = view.rounds.flatMap(({ proposals }) => proposals).filter(({ status }) => status === "accepted");
  return paragraphs([
    `${id}: harness version ${baseline} on ${suite}, ${cases.held_in} held-in and ${cases.held_out} held-out cases. Proposer: ${oneLine(proposer)}.`,
    scriptedNote(view),
    ...view.rounds.map(roundText),
    `Used: ${spent.trials} of ${budget.maxTrials} trials, ${spent.looks} of ${counted(budget.looks, "look")}, ${usd}.` +
      (score === null ? "" : ` The predictions scored ${formatShare(score)}.`),
    ...view.notes,
    view.outcome ?? `${STAGE_WORDS[view.stage]}.`,
    ...accepted.map(
      (each) => `Read it with "belay proposals show ${each.id}", and use it with "belay proposals promote ${each.id}".`,
    ),
  ]);
}

function roundText({ number, weaknesses, proposals }: RoundView): string {
  return [
    `Round ${number}`,
    ...weaknesses.map(({ trials, summary }) => `  Weakness of ${counted(trials, "trial")}: ${oneLine(summary)}`),
    ...proposals.map((each) => `  ${proposalLine(each)}${each.reason ? `\n    ${each.reason}` : ""}`),
  ].join("\n");
}

export function proposalText(view: ProposalView): string {
  const { baseline, version, evidence, prediction, score, reply } = view;
  const names = (all: string[]): string => oneLine(all.join(", ")) || "none";
  const rows = SPLITS.flatMap((split) => {
    const result = view.splits[split];
    if (!result) return [];
    const { gain, p, evalId } = result;
    const tested = [gain ? formatGain(gain) : "no result", p === null ? "" : formatP(p)];
    return [[SPLIT_WORDS[split], formatRate(result.baseline), formatRate(result.proposal), ...tested, evalId]];
  });
  return paragraphs([
    `${proposalLine(view)}\nBy ${oneLine(view.proposer)}, in round ${view.round} of ${view.improvementId}.`,
    scriptedNote(view),
    view.reason,
    reply && `Its reply:\n${visible(reply)}`,
    view.rationale && `The proposer says: ${view.rationale}`,
    ...view.edits.map(editText),
    evidence.map((each) => `Evidence: event ${each.seq} of ${each.runId} (${each.case})`).join("\n"),
    prediction.fixes.length > 0 && `Predicted to fix: ${names(prediction.fixes)}. At risk: ${names(prediction.risks)}.`,
    score && `Did better: ${names(score.fixed)}. Worse: ${names(score.broken)}. Score: ${formatShare(score.value)}.`,
    rows.length > 0 && table([["SPLIT", "BASELINE", "PROPOSAL", "GAIN (95 % INTERVAL)", "ONE-SIDED", "EVAL"], ...rows]),
    version !== null && `Its draft is harness version ${version}, a change of version ${baseline}.`,
  ]);
}

function editText({ path, old, text }: ProposedEdit): string {
  const marked = (sign: string, lines = ""): string[] => (lines ? [visible(lines).replace(/^/gm, `${sign} `)] : []);
  return [oneLine(path), ...marked("-", old), ...marked("+", text)].join("\n");
}

function scriptedNote({ scripted: { proposer, trials } }: Pick<ProposalView, "scripted">): string | false {
  const played = [proposer && "the proposer", trials && "the agent in some trials"].filter(Boolean).join(" and ");
  return played !== "" && `A scripted model played ${played}.`;
}

function paragraphs(parts: (string | false | null)[]): string {
  return parts.filter(Boolean).join("\n\n");
}
