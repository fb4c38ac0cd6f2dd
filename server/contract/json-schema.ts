import { z } from "zod";
import { fieldsOf } from "./shapes";
import { UNSUPPORTED } from "./unsupported";
import { writtenSchema } from "./written";

/** The written form of a contract, for editors. Draft 7 is the one that they all read. */
export function contractJsonSchema(): object {
  const unsupported = new Set<unknown>(
    fieldsOf(writtenSchema)
      .filter(({ path }) => UNSUPPORTED.has(path))
      .map(({ schema }) => schema),
  );
  const schema = z.toJSONSchema(writtenSchema, {
    target: "draft-7",
    io: "input",
    override: ({ zodSchema, jsonSchema }) => {
      if (unsupported.has(zodSchema)) jsonSchema.description = `Not supported yet. ${jsonSchema.description}`;
    },
  });
  return { title: "Belay contract", ...schema, patternProperties: { "^x-": {}, "^\\$schema$": { type: "string" } } };
}
