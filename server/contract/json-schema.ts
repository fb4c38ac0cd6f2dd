import { z } from "zod";
import { writtenSchema } from "./written";

/** The written form of a contract, for editors. Draft 7 is the one that they all read. */
export function contractJsonSchema(): object {
  const schema = z.toJSONSchema(writtenSchema, { target: "draft-7", io: "input" });
  return { title: "Belay contract", ...schema, patternProperties: { "^x-": {}, "^\\$schema$": { type: "string" } } };
}
