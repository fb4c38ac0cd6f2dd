import { forkPointAt, type ForkPoint } from "@/server/receipt/fork-points";
import type { JournalEvent } from "@/server/run/events";
import { fold } from "@/server/run/fold";
import { MAX_IDLE_REPLIES } from "@/server/run/fold-turns";
import type { RunState } from "@/server/run/state";
import { Story } from "./story";
import { Timeline } from "./timeline";

const TRIMMED_AT = 100;

/** All that the page makes of a journal. It grows in place, and looks at each event once. */
export class RunRecord {
  readonly events: JournalEvent[] = [];
  readonly story: Story = new Story();
  readonly timeline: Timeline = new Timeline();
  readonly checkpoints: ForkPoint[] = [];
  run: RunState | undefined;

  add(event: JournalEvent): void {
    this.run = withoutConversation(fold(this.run, event));
    this.events.push(event);
    this.story.add(event);
    this.timeline.add(event, this.run);
    const checkpoint = forkPointAt(event, this.run);
    if (checkpoint) this.checkpoints.push(checkpoint);
  }
}

/** The fold copies the model's conversation at every turn. The page never reads it, and a long run would load in square time. */
function withoutConversation(run: RunState): RunState {
  if (run.turns.length < TRIMMED_AT) return run;
  return { ...run, turns: run.turns.slice(-MAX_IDLE_REPLIES), context: { ...run.context, reads: [] } };
}
