import { z } from "zod";
import { isSubagent } from "@/server/run/children";
import { defineTool, type Tool } from "../tool";

export const finishTool: Tool = defineTool({
  name: "finish",
  description: "Say that the work is done. Belay then runs the acceptance checks on a fresh copy of your changes.",
  risk: "read",
  target: "claim",
  input: z.strictObject({ summary: z.string().default("").describe("What you changed, in a few sentences.") }),
  run: async ({ summary }, { recorder }) =>
    isSubagent(recorder.run)
      ? { ok: true, output: "Handed back.", events: [{ type: "subagent.finished", summary }] }
      : { ok: true, output: "Verification starts now.", events: [{ type: "agent.claimed", summary }] },
});
