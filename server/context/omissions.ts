import { onShelf, outputFile, turnFile } from "@/server/base/shelf";
import { counted } from "@/server/receipt/figures";
import { REASONS, type Omission } from "@/server/run/inspection";
import type { RunState, Turn } from "@/server/run/state";
import { droppedCount, shownTurns } from "@/server/run/turns";
import { bytesOf, tokensIn } from "./budget";
import { blockOf, type Context } from "./compile";
import { turnRange } from "./earlier-turns";
import { sum } from "./opening";
import { PARTS } from "./parts";
import { undescribedTools } from "./small-window";
import { shownResults } from "./turn";

type Gap = Pick<Omission, "what" | "reason" | "file"> & { bytes?: number };

/** All that the run knew and this request did not hold. */
export function omissionsOf(run: RunState, context: Context): Omission[] {
  const gaps = [
    ...undescribedTools(run).map((name): Gap => ({ what: `The tool ${name}`, reason: "no_room" })),
    ...turnsLeftOut(run),
    ...gapsInBrief(run, context),
    ...shownTurns(run.turns).flatMap((turn) => gapsIn(turn, run)),
  ];
  return gaps.map(({ bytes, ...gap }) => ({
    ...gap,
    why: REASONS[gap.reason],
    tokens: bytes === undefined ? null : tokensIn(bytes, context.budget),
  }));
}

function turnsLeftOut({ turns, context: { pastTurns, summary } }: RunState): Gap[] {
  const dropped = turns.slice(0, droppedCount(turns));
  const upTo = summary?.upTo ?? 0;
  const groups: [Gap["reason"], Turn[]][] = [
    ["earlier_attempt", pastTurns],
    ["summarised", dropped.filter(({ number }) => number <= upTo)],
    ["digested", dropped.filter(({ number }) => number > upTo)],
  ];
  return groups
    .filter(([, group]) => group.length > 0)
    .map(([reason, group]) => ({
      what: turnRange(group[0]!.number, group.at(-1)!.number),
      reason,
      bytes: sum(group.map(({ number, reply, results }) => blockOf({ number, reply, results, rebuilt: false }).bytes)),
      file: onShelf(turnFile(group.length === 1 ? group[0]!.number : "N")),
    }));
}

function gapsInBrief(run: RunState, { start }: Context): Gap[] {
  const { briefedAs = run } = run.context;
  return [
    ...start.opening.sections
      .filter(({ text, wholeBytes }) => bytesOf(text) < wholeBytes)
      .map(({ title, text, wholeBytes }): Gap => ({
        what: `${title}: ${text ? "a part" : "all"} of it`,
        reason: "no_room",
        bytes: wholeBytes - bytesOf(text),
      })),
    ...PARTS.filter(({ text }) => text(run) !== text(briefedAs)).map(({ title }): Gap => ({
      what: `${title}: what changed after the brief was written`,
      reason: "stated_earlier",
    })),
  ];
}

function gapsIn(turn: Turn, { context: { outputs } }: RunState): Gap[] {
  const shown = shownResults(turn);
  const gaps = turn.results.flatMap(({ callId, tool, output, notes = [], images = [] }, index): Gap[] => {
    const read = turn.droppedReads?.find((each) => each.callId === callId);
    if (read) return [{ what: `the read of ${read.path}`, reason: "file_changed", bytes: bytesOf(output) }];
    const found: Gap[] = [];
    const left = shown[index]!;
    const kept = outputs.find(({ blob }) => notes.some((note) => note.includes(outputFile(blob))));
    const what = `the middle of the output of ${tool}`;
    if (kept) {
      found.push({
        what,
        reason: "long_output",
        bytes: kept.bytes - Buffer.byteLength(output),
        file: onShelf(outputFile(kept.blob)),
      });
    }
    if (left.output !== output) {
      found.push({
        what,
        reason: "shortened",
        bytes: bytesOf(output) - bytesOf(left.output),
        file: onShelf(turnFile(turn.number)),
      });
    }
    const lost = images.length - (left.images?.length ?? 0);
    return lost > 0 ? [...found, { what: `${counted(lost, "image")} from ${tool}`, reason: "old_image" }] : found;
  });
  if (turn.lostReasoning) gaps.push({ what: "the model's reasoning", reason: "stale_reasoning" });
  return gaps.map((gap) => ({ ...gap, what: `Turn ${turn.number}: ${gap.what}` }));
}
