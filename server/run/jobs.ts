import { z } from "zod";
import { event } from "./event";

export const JOB_TOOL = "background_job";

const printedFields = {
  jobId: z.string(),
  /** The head and tail of all that it has printed. */
  output: z.string(),
  bytes: z.number(),
};

const jobEndSchema = z.object({
  /** `stopped`: by the agent. `limit`: it printed or used too much. `closed`: with its sandbox. `lost`: with its worker. */
  cause: z.enum(["exited", "stopped", "limit", "closed", "lost"]),
  exitCode: z.number().nullable(),
  /** To follow the job's name, such as "exited with code 1". */
  detail: z.string(),
});
export type JobEnd = z.infer<typeof jobEndSchema>;

export const jobEvents = [
  event("job.started", { jobId: z.string(), command: z.string() }),
  event("job.printed", printedFields),
  event("job.ended", { ...printedFields, end: jobEndSchema }),
] as const;

/** A command that the agent left running. */
export interface Job {
  id: string;
  command: string;
  startedAt: string;
  output: string;
  bytes: number;
  end: (JobEnd & { at: string }) | null;
  /** The agent has had a call's result since the end, and with it the news. */
  isTold: boolean;
}

export function describeJob({ id, end }: Job): string {
  return `${id} ${end?.detail ?? "is running"}.`;
}
