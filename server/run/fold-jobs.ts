import type { JournalEvent } from "./events";
import type { Job, JobEnd } from "./jobs";
import type { RunState } from "./state";

const LOST: JobEnd = { cause: "lost", exitCode: null, detail: "ended when Belay was interrupted" };

/** The part of the fold that follows background jobs. It sees every event, beside the other parts. */
export function changesByJobs({ jobs }: RunState, event: JournalEvent): Partial<RunState> | undefined {
  if (jobs.length === 0 && event.type !== "job.started") return undefined;
  const { at } = event;
  const changing = (isMeant: (job: Job) => boolean, change: Partial<Job>): Partial<RunState> | undefined =>
    jobs.some(isMeant) ? { jobs: jobs.map((job) => (isMeant(job) ? { ...job, ...change } : job)) } : undefined;
  switch (event.type) {
    case "job.started": {
      const { jobId: id, command } = event;
      return { jobs: [...jobs, { id, command, startedAt: at, output: "", bytes: 0, end: null, isTold: false }] };
    }
    case "job.printed":
    case "job.ended": {
      const end = event.type === "job.ended" ? { ...event.end, at } : null;
      return changing((job) => job.id === event.jobId && !job.end, { output: event.output, bytes: event.bytes, end });
    }
    // No job outlives its lease, so these are the ones whose end a crash kept from the journal.
    case "run.leased":
    case "run.interrupted":
      return changing(({ end }) => !end, { end: { ...LOST, at } });
    case "call.finished":
      return changing(({ end, isTold }) => end !== null && !isTold, { isTold: true });
    default:
      return undefined;
  }
}
