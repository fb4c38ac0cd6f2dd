import { z } from "zod";
import { oneLine } from "@/server/base/visible";
import { choice, conflict, flag, list, optional, path, QUANTITY, text } from "./fields";
import { quote } from "./findings";
import { readCommandPattern } from "./names";
import { readExpiryMs } from "./quantities";
import { OUTCOMES, type Rule } from "./rules";
import { Refusal, scalar } from "./scalar";
import { inlineData } from "./shapes";
import { RISKS } from "./risks";

const MAX_NAME_LENGTH = 200;
const MAX_REASON_LENGTH = 1000;

export const toolPattern = scalar((value) =>
  /^[\w*.-]{1,128}$/.test(value) && value !== "__proto__"
    ? value
    : new Refusal(`${quote(value)} is not a tool's name or a glob such as billing_*. Write several tools as a list.`),
);

function shortText(most: number): z.ZodType<string, string> {
  const tooLong = new Refusal(`this is longer than ${most} characters. Shorten it.`);
  return scalar((value) => (value.length > most ? tooLong : oneLine(value)));
}

export const writtenExampleSchema = z.strictObject({
  tool: optional(text, "The tool that is called. Default: the first that the rule names."),
  args: optional(inlineData, "The call's arguments."),
  path: optional(text, "The file that it names."),
  command: optional(text, "The shell line that it runs."),
  host: optional(text, "The host that it goes to."),
  risk: optional(choice(RISKS), "The tool's risk class."),
  untrusted: optional(flag, "The run has read untrusted content."),
  earlier: optional(z.array(inlineData), "The arguments of each earlier call of this tool in the run."),
  expect: choice([...OUTCOMES, "no_match", "error"]).describe("What this rule alone says about the call."),
});
export type WrittenExample = z.output<typeof writtenExampleSchema>;

export const writtenRuleSchema = z
  .strictObject({
    name: optional(shortText(MAX_NAME_LENGTH), "What decisions call the rule. Default: made from its parts."),
    tool: optional(list(toolPattern), "Tools, by name or glob. Default: every tool but `finish`."),
    path: optional(list(path), "Paths or globs. With no `tool`, the rule is about changes to them."),
    command: optional(list(scalar(readCommandPattern)), "Commands, such as `git push`."),
    when: optional(text, "A CEL condition on the call and the run."),
    then: choice(OUTCOMES).describe("What happens to a call that matches."),
    reason: optional(shortText(MAX_REASON_LENGTH), "Why, for the agent and the reviewer."),
    expires: optional(
      scalar(readExpiryMs, QUANTITY),
      "How long its approval may wait, up to 90 days. Default: 14 days.",
    ),
    once: optional(flag, "Ask about these paths once, on the final diff, and not for each write."),
    examples: optional(list(writtenExampleSchema), "Calls, each with what the rule must say about it."),
  })
  .superRefine((rule, context) => {
    const empty = (["tool", "path", "command"] as const).find((key) => rule[key]?.length === 0);
    if (empty) conflict(context, empty, `"${empty}" lists nothing. Name at least one, or remove the key.`);
    if (rule.path && rule.command)
      conflict(context, "command", 'no call has both a "path" and a "command". Write two rules.');
    if (rule.once && (rule.then !== "ask" || !rule.path || rule.tool)) {
      conflict(
        context,
        "once",
        '"once" goes with "path" and "then: ask", and with no "tool". Change the rule, or remove it.',
      );
    }
    if (rule.expires !== undefined && rule.then !== "ask") {
      conflict(context, "expires", '"expires" goes with "then: ask". Remove it.');
    }
  });
export type WrittenRule = z.output<typeof writtenRuleSchema>;

export function normaliseRule(written: WrittenRule): Rule {
  const { tool: tools = [], path: paths = [], command: commands = [], when, then: outcome, reason, expires } = written;
  const rule = { tools, paths, commands, ...(when && { when }), outcome, once: written.once ?? false };
  return {
    name: written.name ?? oneLine(describeRule(rule), MAX_NAME_LENGTH),
    ...rule,
    ...(reason && { reason }),
    ...(expires !== undefined && { expiresMs: expires }),
  };
}

/** A rule in a line, such as `deny send_invoice when args.amount > 1000`. */
export function describeRule({ outcome, tools, paths, commands, when, once }: Omit<Rule, "name">): string {
  const subjects = [
    tools.join(", "),
    paths.length > 0 && `${tools.length > 0 ? "on" : "changes to"} ${paths.join(", ")}`,
    commands.length > 0 && `command ${commands.join(", ")}`,
  ].filter(Boolean);
  const verb = outcome === "ask" ? `ask${once ? " once" : ""} about` : outcome;
  return oneLine(`${verb} ${subjects.join(" ") || "any call"}${when ? ` when ${when}` : ""}`);
}
