import { z } from "zod";
import { boundText } from "@/server/base/bounded-text";
import type { ToolDescription } from "@/server/models/model";
import { describeTools } from "@/server/models/tool-table";
import { MAX_PROPOSAL_EDITS, MAX_PROPOSER_SKILL_CHARACTERS, PROPOSER_SKILL_NAME } from "@/server/run/improvements";
import type { ModelReply } from "@/server/run/values";

export const MAX_REPLY_BYTES = 32_000;
export const TITLE_CHARACTERS = 80;
export const RATIONALE_CHARACTERS = 400;
const MAX_CITED = 4;
const MAX_PREDICTED = 20;
/** Only steers a decoder, in the syntax that all of them take. The guard rules on the path. */
const PATH =
  /^(system-prompt[.]md|subagents[.]yaml|(memory|tool-descriptions)[/][a-zA-Z0-9_-]{1,64}[.]md|(skills|tools|middleware)[/][a-zA-Z0-9_./-]{3,100})$/;

interface Offer {
  events: string[];
  cases: string[];
  /** Without files there is no passage to replace. */
  hasFiles: boolean;
  /** Of each text of an edit. */
  characters: number | undefined;
}

/** A server that decodes by the schema can then name nothing but what the request shows, and has to come to an end. */
export function proposeTool({ events, cases, hasFiles, characters }: Offer): ToolDescription[] {
  const among = (values: string[]): z.ZodType<string> => (values.length > 0 ? z.enum(values) : z.string());
  const predicted = z.array(among(cases)).max(Math.min(MAX_PREDICTED, Math.max(1, cases.length)));
  const text = characters === undefined ? z.string() : z.string().max(characters);
  const edit = z.object({ path: z.string().regex(PATH), ...(hasFiles && { old: text.optional() }), text });
  const skill = z.object({
    name: z.string().regex(PROPOSER_SKILL_NAME),
    text: z.string().max(MAX_PROPOSER_SKILL_CHARACTERS),
  });
  const proposal = z.object({
    title: z.string().max(TITLE_CHARACTERS),
    evidence: z.array(among(events)).min(1).max(MAX_CITED),
    rationale: z.string().max(RATIONALE_CHARACTERS),
    edits: z.array(edit).min(1).max(MAX_PROPOSAL_EDITS),
    fixes: predicted.min(1),
    risks: predicted,
    skill: skill.optional(),
  });
  return describeTools({ propose: proposal.describe("Propose one change to the harness.") });
}

const list = z.array(z.string()).nullish();
/** Only the shape. The guard rules on the rest, and can say more exactly what is wrong. */
const answerSchema = z.object({
  title: z.string().trim().min(1),
  rationale: z.string().nullish(),
  evidence: list,
  edits: z.array(z.object({ path: z.string().trim(), old: z.string().nullish(), text: z.string() })).min(1),
  fixes: list,
  risks: list,
  skill: z
    .object({ name: z.string().trim().toLowerCase().regex(PROPOSER_SKILL_NAME), text: z.string().trim() })
    .nullish(),
});
export type Answer = z.infer<typeof answerSchema>;

/** Its first call's arguments, or else its words, in a form that Postgres stores. */
export function textOfReply({ parts }: ModelReply): string {
  const call = parts.find((part) => part.type === "call");
  const words = parts.flatMap((part) => (part.type === "text" ? part.text : [])).join("");
  const text = call ? (call.malformed ? String(call.args) : JSON.stringify(call.args ?? {})) : words;
  return boundText(text, MAX_REPLY_BYTES).replaceAll("\0", "\ufffd");
}

/** The answer, or why there is none. Small models often write the call as text. */
export function readAnswer(reply: string): Answer | string {
  let data: { arguments?: unknown };
  try {
    data = JSON.parse(reply.slice(reply.indexOf("{"), reply.lastIndexOf("}") + 1));
  } catch {
    return "The reply has no whole call of propose. It may have been cut off.";
  }
  const parsed = answerSchema.safeParse(data.arguments ?? data);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.slice(0, 3).map(({ path, message }) => `${path.join(".")}: ${message}`);
  return `The reply does not fit the schema. ${faults.join("; ")}.`;
}
