import { z } from "zod";
import { memoryLine } from "@/server/context/parts/memory";
import { outlastOutage } from "@/server/database/outlast";
import { recall } from "@/server/memory/recall";
import { MAX_QUERY_CHARACTERS } from "@/server/run/memory";
import { hasAgentInSandbox } from "@/server/run/outside";
import { saveCheckpoint } from "../checkpoint";
import { defineTool, type Tool } from "../tool";

export const recallTool: Tool = defineTool({
  name: "recall",
  description:
    "Search what earlier runs and people learnt about this project, and your own notes. Ask a question, or give names from the code.",
  risk: "read",
  target: "none",
  input: z.strictObject({ query: z.string().trim().min(1).max(MAX_QUERY_CHARACTERS) }),
  async run({ query }, workplace) {
    // Such an agent changes files between its calls, and what is stale depends on them.
    if (hasAgentInSandbox(workplace.recorder.run)) await saveCheckpoint(workplace, undefined);
    const { memories, stale, warning } = await outlastOutage(() => recall(workplace, query), workplace.signal);
    const output =
      memories.map((memory) => `- ${memoryLine(memory)}`).join("\n") || "Nothing is remembered about that.";
    const notes = [
      ...(stale > 0 ? [`Left out, because the files that they are about have changed: ${stale}.`] : []),
      ...(warning ? [warning] : []),
    ];
    return { ok: true, output, notes };
  },
});
