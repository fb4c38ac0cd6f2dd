import { memo, useMemo, useState, type ReactNode } from "react";
import { ChildStep, ChoiceStep } from "@/components/children/child-step";
import { TracedRun } from "@/components/context/context-link";
import { Forkable } from "@/components/control/fork-dialog";
import { Button } from "@/components/ui/button";
import { Section } from "@/components/ui/page";
import { counted } from "@/server/receipt/figures";
import type { JournalEvent } from "@/server/run/events";
import type { RunState } from "@/server/run/state";
import { SetupStep, VerificationStep } from "./belay-steps";
import { SpeechStep } from "./agent-steps";
import { CallStep } from "./call-step";
import { ConflictStep } from "./conflict-step";
import { EventStep } from "./event-step";
import { BySubagent } from "./step";
import { eventsOf, storyOf, type Chapter, type Entry } from "./story";
import { WordsStep } from "./words-step";

const STEPS_AT_ONCE = 300;

export function Trace({ run, events }: { run: RunState; events: JournalEvent[] }): ReactNode {
  const chapters = useMemo(() => storyOf(events), [events]);
  const latest = run.finished ? undefined : chapters.at(-1)?.entries.at(-1);
  return (
    <Forkable value={run.rollback || run.parent ? undefined : run.runId}>
      <TracedRun value={run.runId}>
        {chapters.map((chapter, index) => (
          <ChapterSteps key={index} chapter={chapter} run={run} latest={latest} />
        ))}
      </TracedRun>
    </Forkable>
  );
}

function ChapterSteps({
  chapter: { title, entries },
  run,
  latest,
}: {
  chapter: Chapter;
  run: RunState;
  latest?: Entry;
}): ReactNode {
  const [pages, setPages] = useState(2);
  // Earlier steps go a whole page at a time, so that a live trace does not shift with each new one.
  const hidden = Math.max(0, Math.ceil(entries.length / STEPS_AT_ONCE) - pages) * STEPS_AT_ONCE;
  return (
    <Section title={title}>
      {hidden > 0 && (
        <Button className="mb-2" onClick={() => setPages(pages + 1)}>
          Show more of the {counted(hidden, "earlier step")}
        </Button>
      )}
      <ol className="-mb-2">
        {entries.slice(hidden).map((entry) => (
          <BySubagent key={entry.key} value={entry.bySubagent ?? false}>
            <EntryStep
              entry={entry}
              run={run}
              live={
                entry.kind === "call" || entry.events[0]?.type === "approval.requested"
                  ? !run.finished
                  : entry === latest
              }
            />
          </BySubagent>
        ))}
      </ol>
    </Section>
  );
}

interface EntryProps {
  entry: Entry;
  run: RunState;
  live: boolean;
}

/**
 * The story is told afresh for each batch of events, but an entry only ever changes by gaining one. So a step may read
 * only those parts of `run` that later events leave alone.
 */
const EntryStep = memo(
  function EntryStep({ entry, run, live }: EntryProps): ReactNode {
    const [planned] = eventsOf(entry, "child.planned");
    if (planned) return <ChildStep entry={entry} child={planned.child} runId={run.runId} />;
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
        if (entry.event.type === "candidate.chosen") return <ChoiceStep entry={entry} event={entry.event} run={run} />;
        return <EventStep event={entry.event} run={run} />;
    }
  },
  (before, after) => before.entry.events.length === after.entry.events.length && before.live === after.live,
);
