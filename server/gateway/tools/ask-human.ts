import { z } from "zod";
import { approvalOf } from "@/server/run/state";
import { defineTool, type Tool } from "../tool";

const MAX_CHARACTERS = 4000;
const MAX_CLAUSES = 10;
const MAX_CLAUSE_CHARACTERS = 500;

export const askHumanTool: Tool = defineTool({
  name: "ask_human",
  description:
    "Ask a person something that you cannot find out or decide. The run waits for the answer, which may take days.",
  risk: "read",
  target: "question",
  input: z.strictObject({
    question: z.string().trim().min(1).max(MAX_CHARACTERS),
    conflict: z
      .array(z.string().trim().min(1).max(MAX_CLAUSE_CHARACTERS))
      .min(2)
      .max(MAX_CLAUSES)
      .optional()
      .describe("When requirements contradict each other: each of them, quoted."),
  }),
  async run(_args, { recorder: { run } }) {
    const answer = run.openCalls[0] && approvalOf(run, run.openCalls[0])?.answer;
    if (!answer) throw new Error("A question passed the gateway with no answer.");
    return { ok: true, output: `${answer.by.name} answered: ${answer.reason ?? "Yes, go ahead."}` };
  },
});
