import { Braces } from "lucide-react";
import { memo, type ReactNode } from "react";
import { ChildStep, ChoiceStep } from "@/components/children/child-step";
import { gistOf } from "@/server/run/calls";
import type { RunState } from "@/server/run/state";
import { SpeechStep } from "./agent-steps";
import { SetupStep, VerificationStep } from "./belay-steps";
import { CallStep } from "./call-step";
import { ConflictStep } from "./conflict-step";
import { EventStep } from "./event-step";
import { isProblem } from "./problems";
import { matchIn } from "./search";
import { Step, StepPlace, StepText, type Place } from "./step";
import { EventLine } from "./step-details";
import { eventsOf, type Entry } from "./story";
import { WordsStep } from "./words-step";

/** What a call's closed row has room for on a phone. */
const HEADLINE_CHARACTERS = 24;

interface Telling {
  entry: Entry;
  run: RunState;
  /** It may still be going on. */
  live: boolean;
}

interface Props extends Telling, Pick<Place, "isLast" | "isOpen" | "linked" | "toggle"> {
  /** How many events the entry has, since it grows in place. */
  size: number;
  pattern: RegExp | undefined;
}

const REDRAWN_BY = ["entry", "size", "live", "isLast", "isOpen", "linked", "pattern"] as const;

/** A new `run` alone draws no step again. So a step may read only those parts of it that later events leave alone. */
export const EntryStep = memo(
  function EntryStep({ entry, run, live, pattern, size: _size, ...place }: Props): ReactNode {
    const match = pattern && !pattern.test(headlineOf(entry)) ? matchIn(entry, pattern) : undefined;
    return (
      <StepPlace value={{ ...place, runId: run.runId, entry, match }}>
        <Told entry={entry} run={run} live={live} />
      </StepPlace>
    );
  },
  (before, after) => REDRAWN_BY.every((name) => before[name] === after[name]),
);

function Told({ entry, run, live }: Telling): ReactNode {
  const [planned] = eventsOf(entry, "child.planned");
  if (planned && entry.kind !== "raw") return <ChildStep entry={entry} child={planned.child} runId={run.runId} />;
  switch (entry.kind) {
    case "setup":
      return <SetupStep entry={entry} run={run} live={live} />;
    case "verification":
      return <VerificationStep entry={entry} run={run} live={live} />;
    case "words":
      return <WordsStep event={entry.event} />;
    case "speech":
      return <SpeechStep entry={entry} />;
    case "call":
      return <CallStep entry={entry} runId={run.runId} live={live} />;
    case "event":
      if (entry.event.type === "approval.requested")
        return <ConflictStep entry={entry} event={entry.event} live={live} />;
      if (entry.event.type === "candidate.chosen") return <ChoiceStep event={entry.event} run={run} />;
      return <EventStep event={entry.event} run={run} />;
    case "raw":
      return (
        <Step icon={Braces} tone={isProblem(entry.event) ? "bad" : "neutral"}>
          <StepText>
            <EventLine event={entry.event} />
          </StepText>
        </Step>
      );
  }
}

/** Text that the step is sure to show, so that a match in it needs no second line. */
function headlineOf(entry: Entry): string {
  switch (entry.kind) {
    case "call":
      return gistOf(entry.call.name, entry.call.args).slice(0, HEADLINE_CHARACTERS);
    case "words":
      return entry.event.reply.parts.map((part) => (part.type === "text" ? part.text : "")).join("");
    case "raw":
      return entry.event.type;
    default:
      return "";
  }
}
