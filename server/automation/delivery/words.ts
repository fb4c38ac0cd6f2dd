import { oneLine, visible } from "@/server/base/visible";
import { commitMessageOf } from "@/server/engine/delivery";
import { shortCommit } from "@/server/receipt/deliveries";
import { earlierStagesMarkdown, receiptMarkdown } from "@/server/receipt/markdown";
import { receiptOf, type Receipt } from "@/server/receipt/receipt";
import type { RunState } from "@/server/run/state";

const BREAK = "\u200b";
const MAX_REASON_CHARACTERS = 2000;
const MAX_TITLE_CHARACTERS = 150;
const CUT = "The rest is cut, to fit the forge's limit.";

const HEADING_MARKS = /^#{1,6} /gm;

const LIVE = [
  // Mentions, and references to issues, merge requests, epics and milestones, on which closing keywords act.
  /(?<=@)(?=\S)/,
  /(?<=[#!&%])(?=\d)/,
  /(?<=\b(?:[A-Z][A-Z\d_]+|[Gg][Hh])-)(?=\d)/,
  // A character reference could spell any of those, and so could an issue's address.
  /(?<=&)(?=#|\w{2,32};)/,
  /(?<=:)(?=\/\/)/,
  /(?<=\b[Ww]{3})(?=\.)/,
  // GitLab's quick actions.
  /(?<=^[ \t]{0,8})(?=\/)/,
];
const LIVE_PLACES = new RegExp(LIVE.map(({ source }) => source).join("|"), "gm");

/** Reads as before, but no forge finds a mention, a reference, a link or a command in it. */
export function defused(text: string): string {
  return text.replace(LIVE_PLACES, BREAK);
}

/** Any text as Markdown that shows it literally, with its line breaks. */
export function asPlainText(text: string): string {
  const lines = defused(visible(text).replace(/^[ \t]+/gm, "")).split("\n");
  return lines.map((line) => line.replace(/[\\`*_[\]<>|~$]|^[#+=-]/g, "\\$&")).join("  \n");
}

/** As `asPlainText`, but an address in the repository stays a link, and a check's report loses the marks of its headings. */
export function asPost(text: string, repositoryUrl: string): string {
  const own = `${repositoryUrl}/`;
  return asPlainText(text.replace(HEADING_MARKS, "")).replaceAll(asPlainText(own), () => own);
}

/** Whole lines only, so that no code span is left open. `end` always stays. */
export function fitted(text: string, end: string, limit: number): string {
  const whole = `${text.trimEnd()}\n\n${end}\n`;
  if (whole.length <= limit) return whole;
  const tail = `\n\n${CUT}\n\n${end}\n`;
  const head = text.slice(0, Math.max(0, limit - tail.length));
  return head.slice(0, Math.max(0, head.lastIndexOf("\n"))) + tail;
}

/** Finds an issue or a comment again after a crash. */
export function markerOf(deliveryId: string): string {
  return `<!-- belay ${deliveryId} -->`;
}

export interface Wording {
  title: string;
  /** Markdown. */
  body: string;
  /** Of the commit. */
  message: string;
  /** For the commit's status. */
  standing: string;
}

/** A run's name says nothing of the issue that it is for. Breaking brackets keeps "[skip ci]" from acting in a commit. */
function titleOf({ name, parameters }: RunState): string {
  const title = typeof parameters?.title === "string" ? oneLine(parameters.title, MAX_TITLE_CHARACTERS) : "";
  return title.replaceAll("[", `[${BREAK}`) || name;
}

export function wordingOfResult(
  run: RunState,
  earlier: RunState[],
  repository: string | null,
  isVerified: boolean,
): Wording {
  const receipt = receiptOf(run);
  if (!receipt) throw new Error(`${run.runId} has no receipt to deliver.`);
  const why = receipt.verdict === "verified" ? "an earlier stage is not" : `its verdict is ${receipt.verdict}`;
  const stages = earlier.flatMap((each) => {
    const own = receiptOf(each);
    return own ? [{ name: each.stage?.name ?? each.name, receipt: own }] : [];
  });
  return {
    title: defused(titleOf(run)),
    body: defused(receiptMarkdown(forOutsiders(receipt, repository)) + earlierStagesMarkdown(stages)),
    message: defused(commitMessageOf({ ...run, name: titleOf(run) })),
    standing: isVerified ? `Verified by ${run.runId}` : `Not verified: ${why} (${run.runId})`,
  };
}

export function wordingOfRevert(run: RunState, commit: string, given: string | undefined): Wording {
  const title = defused(`Revert "${titleOf(run)}"`);
  const reason = oneLine(given?.replace(HEADING_MARKS, "") ?? "", MAX_REASON_CHARACTERS);
  return {
    title,
    body: `This reverts ${shortCommit(commit)}, the result of \`${run.runId}\`. Belay does not merge it.\n\n${asPlainText(reason)}`,
    message: [title, `This reverts commit ${commit}.`, defused(reason)].filter(Boolean).join("\n\n"),
    standing: "Not verified: no check has run on this revert",
  };
}

/** Without the server's paths, and without what hidden checks say of their tests. */
function forOutsiders({ deliveries: _deliveries, ...receipt }: Receipt, repository: string | null): Receipt {
  const hidden = new Set(receipt.checks.filter((check) => check.hidden).map(({ name }) => name));
  return {
    ...receipt,
    base: { ...receipt.base, source: receipt.base.source && repository },
    checks: receipt.checks.filter(({ name }) => !hidden.has(name)),
    notVerified: receipt.notVerified.map((gap) =>
      hidden.has(gap.name) ? { ...gap, reason: "It did not pass." } : gap,
    ),
  };
}
