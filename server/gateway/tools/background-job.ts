import { z } from "zod";
import { oneLine } from "@/server/base/visible";
import { counted } from "@/server/receipt/figures";
import { describeJob, JOB_TOOL, type Job } from "@/server/run/jobs";
import { defineTool, type Tool, type Workplace } from "../tool";

const MAX_WAIT_S = 600;
const DEFAULT_UNTIL_S = 60;
const COMMAND_CHARACTERS = 120;

export const backgroundJobTool: Tool = defineTool({
  name: JOB_TOOL,
  description:
    "List the jobs that run_command started in the background, read what one has printed since your last read, or stop one with all that it started.",
  risk: "reversible",
  target: "job",
  input: z.strictObject({
    action: z.enum(["list", "read", "stop"]),
    id: z.preprocess(String, z.string().max(40)).optional().describe("Such as job-1. Not for list."),
    wait_s: z.number().min(0).max(MAX_WAIT_S).optional().describe("For read: first wait this long for it to end."),
    until: z.string().min(1).max(200).optional().describe("For read: stop waiting once it prints this text."),
  }),
  async run({ action, id: given, wait_s: waitS, until }, workplace) {
    const { jobs, recorder, signal } = workplace;
    jobs.settle();
    if (action === "list") return { ok: true, output: listOf(workplace) };
    const id = (given ?? "").replace(/^(?=\d)/, "job-");
    const find = (): Job | undefined => recorder.run.jobs.find((job) => job.id === id);
    const known = find();
    if (!known) {
      const fault =
        given === undefined ? `Give the "id" of the job to ${action}.` : `There is no job "${oneLine(id)}".`;
      return { ok: false, error: `${fault}\n${listOf(workplace)}` };
    }

    const live = jobs.get(id);
    const waitMs = Math.round(1000 * (waitS ?? (until === undefined ? 0 : DEFAULT_UNTIL_S)));
    if (action === "stop") await live?.stop();
    else if (waitMs > 0) await withinTime(waitMs, signal, async (timeUp) => live?.wait(until, timeUp));
    jobs.settle();
    const job = find() ?? known;
    const output = live ? live.read() : job.output;
    const lead = !live ? "What Belay kept of its output:" : output ? "New output:" : "No new output.";
    return { ok: true, output: `${standingOf(workplace, job)} ${lead}${output && `\n${output}`}` };
  },
});

async function withinTime(
  ms: number,
  signal: AbortSignal,
  wait: (timeUp: AbortSignal) => Promise<void>,
): Promise<void> {
  const timeUp = new AbortController();
  const timer = setTimeout(() => timeUp.abort(), ms);
  await wait(AbortSignal.any([signal, timeUp.signal])).finally(() => clearTimeout(timer));
}

function listOf(workplace: Workplace): string {
  const lines = workplace.recorder.run.jobs.map(
    (job) => `${standingOf(workplace, job)} $ ${oneLine(job.command, COMMAND_CHARACTERS)}`,
  );
  return lines.join("\n") || "No job has been started.";
}

/** The count is also what tells a job that goes on from a loop, when its lines are all alike. */
function standingOf({ jobs }: Workplace, job: Job): string {
  return `${describeJob(job)} It has printed ${counted(jobs.get(job.id)?.printed.totalBytes ?? job.bytes, "byte")}.`;
}
