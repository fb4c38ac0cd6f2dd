import { z } from "zod";
import { choice, flag, optional, text } from "./fields";

export const writtenToolSchema = z.strictObject({
  name: text.describe("The name that the agent calls."),
  description: optional(text, "What the tool does, for the agent."),
  risk: optional(choice(["read", "reversible", "external", "irreversible"]), "What a call can do."),
  input: optional(z.record(z.string(), z.unknown()), "The JSON Schema of the arguments."),
  http: optional(
    z.strictObject({
      method: optional(text, "The HTTP method."),
      url: text.describe("Where the request goes."),
      headers: optional(z.record(z.string(), text), "Request headers. They may name secrets."),
    }),
    "The request to send. The arguments are its JSON body.",
  ),
  idempotent: optional(flag, "The service honours the Idempotency-Key header."),
  confirm: optional(
    z.strictObject({ url: text.describe("What to read back."), until: text.describe("A CEL condition on the reply.") }),
    "How to confirm that the effect took place.",
  ),
});
