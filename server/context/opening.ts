import type { RunState } from "@/server/run/state";
import { bytesOf, type Budget } from "./budget";
import { cutTo, sharesOf } from "./cut";
import { earlierTurns } from "./earlier-turns";
import { MESSAGES } from "./messages";
import type { Part } from "./part";
import { PARTS } from "./parts";

/** Shares of the room that the system prompt, the tools and the parts that are never cut leave. Turns get the rest. */
const DURABLE_SHARE = 0.45;
const BRIEF_SHARE = 0.4;
const LEAST_SHARE_OF_OTHERS = 0.1;
const SUMMARY_SHARE = 0.12;
const MAX_SUMMARY_BYTES = 12_000;
/** In a window that the tools nearly fill, only a compaction takes the last of the durable state. */
const LEAST_ROOM = 2000;

export interface Section extends Pick<Part, "name" | "title"> {
  text: string;
  /** The size that it had before any cut. */
  wholeBytes: number;
}

/** The first message: the brief, cut to fit, and what stands for the turns that are left out. */
export interface Opening {
  sections: Section[];
  /** The bytes that were shared out, and those that the summary may take. */
  room: number;
  summaryRoom: number;
  /** The bytes of the parts that are never cut. */
  uncutBytes: number;
}

/** `fixedBytes` is what the system prompt and the tools take. */
export function openingOf(run: RunState, budget: Budget, fixedBytes: number): Opening {
  const written = [...PARTS, MESSAGES]
    .map((part) => ({ part, text: part.text(run) }))
    .filter(({ text }) => text !== "")
    .map((each) => ({ ...each, wholeBytes: bytesOf(each.text) }));
  const uncutBytes = sum(written.map(({ part, wholeBytes }) => (part.cut === "never" ? wholeBytes : 0)));
  const taken = fixedBytes + uncutBytes;
  const free = Math.max(LEAST_ROOM, budget.easyBytes - taken);
  const room = Math.floor(Math.min(free, run.context.briefRoom ?? Infinity));

  const sizes = (isDurable: boolean): number[] =>
    written.map(({ part, wholeBytes }) =>
      part.cut !== "never" && Boolean(part.isDurable) === isDurable ? wholeBytes : 0,
    );
  const durable = sharesOf(sizes(true), room * DURABLE_SHARE);
  const others = sharesOf(sizes(false), Math.max(room * LEAST_SHARE_OF_OTHERS, room * BRIEF_SHARE - sum(durable)));
  const sections = written.map(({ part, text, wholeBytes }, index): Section => {
    const { name, title } = part;
    return { name, title, text: cutTo(text, durable[index]! + others[index]!, part), wholeBytes };
  });

  const summaryRoom = Math.floor(Math.min(MAX_SUMMARY_BYTES, room * SUMMARY_SHARE));
  const text = earlierTurns(run, summaryRoom);
  if (text)
    sections.push({ name: "earlier_turns", title: "Summary of earlier turns", text, wholeBytes: bytesOf(text) });
  return { sections, room, summaryRoom, uncutBytes };
}

export function sum(amounts: number[]): number {
  return amounts.reduce((total, amount) => total + amount, 0);
}
