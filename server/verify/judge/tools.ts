import { z } from "zod";
import type { ToolDescription } from "@/server/models/model";
import { describeTools, parseCallOf, type CallOf } from "@/server/models/tool-table";
import { rulingSchema } from "@/server/run/evidence";
import type { ToolCall } from "@/server/run/values";
import { NoExhibit, type Exhibits } from "./exhibits";

export const PAGE_CHARACTERS = 20_000;
const MAX_CITATIONS = 10;
const MAX_QUOTE_CHARACTERS = 2_000;
const MAX_REASON_CHARACTERS = 4_000;

const name = z
  .string()
  .max(4_096)
  .refine((text) => !text.includes("\0"), "must hold no NUL character");
const ordinal = z.int().min(1).optional();
const page = ordinal.describe("For an answer that is too long for one page.");

export const READING_TOOLS = {
  read_file: z
    .object({ path: name, line: ordinal.describe("The first line to show."), page })
    .describe("Read a file of the result."),
  list_directory: z.object({ path: name.optional(), page }).describe("List a folder of the result."),
  search_files: z
    .object({ text: name.min(1), path: name.optional(), page })
    .describe("Find the lines of the result that hold a plain text, in any case."),
};

const TOOLS = {
  ...READING_TOOLS,
  read_diff: z.object({ path: name, page }).describe("Read how the work changed one file."),
  read_check: z.object({ name, page }).describe("Read what one check found and printed."),
  read_effect: z.object({ id: name, page }).describe("Read one call that the work sent to the outside."),
  rule: z
    .object({
      sentence: z.int().describe("Its number."),
      reason: z.string().trim().min(1).max(MAX_REASON_CHARACTERS),
      citations: z
        .array(
          z.object({
            source: z.enum(["file", "diff", "check", "effect"]),
            name: name.describe(
              "The file's path, for a file or a diff. Otherwise the check's name or the effect's id.",
            ),
            quote: z.string().max(MAX_QUOTE_CHARACTERS),
          }),
        )
        .max(MAX_CITATIONS)
        .optional(),
      decision: rulingSchema.shape.decision,
    })
    .describe("Rule on one sentence. A ruling that is accepted is final."),
};

export type JudgeCall = CallOf<typeof TOOLS>;
export type Proposal = z.infer<typeof TOOLS.rule>;
type Reading = Exclude<JudgeCall, { tool: "rule" }>;

export const JUDGE_TOOLS: ToolDescription[] = describeTools(TOOLS);

/** The call, or what to tell the judge about it. */
export function parseCall(call: ToolCall): JudgeCall | string {
  return parseCallOf(TOOLS, call);
}

/** One page of the answer. Throws `NoExhibit` when there is none. */
export async function read(
  call: Reading,
  exhibits: Exhibits,
  redact = (text: string): string => text,
): Promise<{ text: string; page: number; pages: number }> {
  const whole = redact(await answerTo(call, exhibits));
  const wanted = call.args.page ?? 1;
  const pages = Math.max(1, Math.ceil(whole.length / PAGE_CHARACTERS));
  if (wanted > pages) throw new NoExhibit(`The last page is ${pages}.`);
  // A page never begins with the second half of a character.
  const cut = (at: number): number => (/[\udc00-\udfff]/.test(whole.charAt(at)) ? at - 1 : at);
  return { text: whole.slice(cut((wanted - 1) * PAGE_CHARACTERS), cut(wanted * PAGE_CHARACTERS)), page: wanted, pages };
}

async function answerTo({ tool, args }: Reading, exhibits: Exhibits): Promise<string> {
  switch (tool) {
    case "read_file":
      return (await exhibits.file(args.path))
        .split("\n")
        .slice((args.line ?? 1) - 1)
        .join("\n");
    case "list_directory":
      return exhibits.listing(args.path ?? "");
    case "search_files":
      return exhibits.matches(args.text, args.path ?? "");
    case "read_diff":
      return exhibits.diffOf(args.path);
    case "read_effect":
      return exhibits.effect(args.id);
    case "read_check":
      return exhibits.checkOutput(args.name);
  }
}
