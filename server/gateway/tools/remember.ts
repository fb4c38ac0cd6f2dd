import { z } from "zod";
import { memorySchema } from "@/server/run/records";
import { defineTool, type Tool } from "../tool";

const MAX_CHARACTERS = 2000;

export const rememberTool: Tool = defineTool({
  name: "remember",
  description:
    "Keep a note for later attempts, which do not see this conversation. A decision also goes on the receipt, with its reason.",
  risk: "reversible",
  target: "none",
  input: z.strictObject({
    kind: memorySchema.shape.kind,
    text: z.string().min(1).max(MAX_CHARACTERS),
    reason: z.string().max(MAX_CHARACTERS).optional(),
  }),
  run: async (memory) => ({ ok: true, output: "Noted.", events: [{ type: "memory.recorded", ...memory }] }),
});
