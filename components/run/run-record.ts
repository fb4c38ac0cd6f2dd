import { forkPointAt, type ForkPoint } from "@/server/receipt/fork-points";
import type { JournalEvent } from "@/server/run/events";
import { fold } from "@/server/run/fold";
import type { RunState } from "@/server/run/state";
import { Story } from "./story";
import { Timeline } from "./timeline";

/** All that the page makes of a journal. It grows in place, and looks at each event once. */
export class RunRecord {
  readonly events: JournalEvent[] = [];
  readonly story: Story = new Story();
  readonly timeline: Timeline = new Timeline();
  readonly checkpoints: ForkPoint[] = [];
  run: RunState | undefined;

  add(event: JournalEvent): void {
    this.run = fold(this.run, event);
    this.events.push(event);
    this.story.add(event);
    this.timeline.add(event, this.run);
    const checkpoint = forkPointAt(event, this.run);
    if (checkpoint) this.checkpoints.push(checkpoint);
  }
}
