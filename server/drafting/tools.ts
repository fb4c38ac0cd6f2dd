import { z } from "zod";
import { describeTools } from "@/server/models/tool-table";
import { READING_TOOLS } from "@/server/verify/judge/tools";

export const MAX_QUESTIONS = 5;
const line = z.string().trim().min(1).max(500);

export const TOOLS = {
  read_file: READING_TOOLS.read_file.describe("Read a file of the repository."),
  list_directory: READING_TOOLS.list_directory.describe("List a folder of the repository."),
  search_files: READING_TOOLS.search_files.describe("Find the lines that hold a plain text, in any case."),
  propose: z
    .object({
      contract: z.string().max(32_000).describe("The whole draft, as YAML."),
      questions: z
        .array(
          z.object({
            question: line,
            options: z.array(line).max(5).default([]).describe("The likely answers."),
            assumed: line.describe("The answer that this draft is written for."),
          }),
        )
        .max(MAX_QUESTIONS)
        .default([]),
      notes: z.array(line).max(10).default([]).describe("What the person should know or add."),
    })
    .describe("Hand in the draft. If it is refused, correct it and hand it in again."),
};

export type Proposal = z.infer<typeof TOOLS.propose>;
export const DRAFTING_TOOLS = describeTools(TOOLS);
