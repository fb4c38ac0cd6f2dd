import { z } from "zod";
import { MAX_KEPT_BYTES } from "@/server/base/shelf";
import { listed } from "@/server/receipt/not-verified";
import type { RunEvent } from "@/server/run/events";
import { JOB_TOOL } from "@/server/run/jobs";
import { endingOf, succeeded } from "@/server/run/stops";
import type { Command, SandboxSession } from "@/server/sandbox/sandbox";
import { CannotRun } from "@/server/verify/cannot-run";
import { defineTool, type Tool, type ToolResult, type Workplace } from "../tool";

const DEFAULT_TIMEOUT_S = 120;
const MAX_TIMEOUT_S = 3600;

export const runCommandTool: Tool = defineTool({
  name: "run_command",
  description:
    "Run a shell command in the sandbox, from the workspace's root. Stdin is closed, and each command starts a new shell. " +
    "Long output is cut in the middle, and kept in a file.",
  risk: "reversible",
  target: "shell",
  input: z.strictObject({
    command: z.string().min(1),
    timeout_s: z.number().positive().max(MAX_TIMEOUT_S).optional().describe(`Default ${DEFAULT_TIMEOUT_S}.`),
    background: z.boolean().optional().describe("Return at once and leave it running as a job, with no timeout."),
  }),
  run: ({ command, timeout_s: timeoutS = DEFAULT_TIMEOUT_S, background }, workplace) =>
    inSandbox(workplace, (session) =>
      background
        ? startJob(workplace, session, command)
        : runToEnd(workplace, session, { script: command, timeoutMs: timeoutS * 1000, outputLimit: MAX_KEPT_BYTES }),
    ),
});

export async function inSandbox(
  workplace: Workplace,
  use: (session: SandboxSession) => ToolResult | Promise<ToolResult>,
): Promise<ToolResult> {
  const session = await workplace.session().catch((error: unknown) => {
    if (error instanceof CannotRun) return error;
    throw error;
  });
  if (!(session instanceof CannotRun)) return use(session);
  return { ok: false, error: `The command did not run. ${session.message}\n${session.outcome?.output ?? ""}` };
}

export async function runToEnd({ signal }: Workplace, session: SandboxSession, command: Command): Promise<ToolResult> {
  const outcome = await session.spawn({ ...command, signal });
  const visits = session.takeHostVisits();
  const events: RunEvent[] = visits.length > 0 ? [{ type: "network.visited", by: "agent", visits }] : [];
  const printed = outcome.output === "" ? " It printed no output." : `\n${outcome.output}`;
  const report = `The command ${endingOf(outcome)}.${printed}`;
  const reached = visits.filter(({ allowed }) => allowed).map(({ host }) => host);
  const more = { events, untrusted: reached.length > 0 ? `a command that reached ${listed(reached)}` : undefined };
  return succeeded(outcome) ? { ok: true, output: report, ...more } : { ok: false, error: report, ...more };
}

function startJob({ jobs, recorder }: Workplace, session: SandboxSession, command: string): ToolResult {
  const job = jobs.start(session, command);
  if (!job.ok) return job;
  const { parent, contract } = recorder.run;
  const hasTool = (parent?.tools ?? contract.tools.builtIn)?.includes(JOB_TOOL) ?? true;
  const how = hasTool ? ` Read or stop it with ${JOB_TOOL}.` : "";
  const output = `Started ${job.id}.${how} Its output goes to ${job.log}. It ends when you finish or the run has to wait.`;
  return { ok: true, output };
}
