import { fieldsOf } from "../shapes";
import { writtenSchema } from "../written";
import { DECLARED_KINDS } from "../written-check";

const LEFT_OUT = ["tools", ...DECLARED_KINDS.map((kind) => `acceptance.${kind}`)];

/** The manual's table of fields, without the parts of declared checks and of tools. */
export function fieldTable(): string {
  return tableOf(
    fieldsOf(writtenSchema).filter(({ path }) => !LEFT_OUT.some((parent) => path.startsWith(`${parent}.`))),
  );
}

export function toolTable(): string {
  const fields = fieldsOf(fieldsOf(writtenSchema).find(({ path }) => path === "tools")!.schema);
  return tableOf(fields.filter(({ path }) => !path.startsWith("each.")));
}

export function kindTable(kind: string): string {
  return tableOf(fieldsOf(fieldsOf(writtenSchema).find(({ path }) => path === `acceptance.${kind}`)!.schema));
}

export function tableOf(fields: ReturnType<typeof fieldsOf>): string {
  const rows = fields.map(({ path, schema }) => `| \`${path}\` | ${schema.description} |`);
  return ["| Field | Meaning |", "| --- | --- |", ...rows].join("\n");
}
