import { z } from "zod";
import { choice, optional, text } from "./fields";

export const writtenRuleSchema = z.strictObject({
  tool: optional(text, "The tool that the rule is about."),
  when: optional(text, "A CEL condition on the call."),
  // oxlint-disable-next-line no-thenable
  then: choice(["allow", "ask", "deny"]).describe("What happens to a call that matches."),
  reason: optional(text, "Why, for the agent and the reviewer."),
});
