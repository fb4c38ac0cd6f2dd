import { tagOf } from "@/server/api/rest/openapi";
import { operations, type Operation } from "@/server/api/rest/operations";
import { COMPONENTS, type ResultSchemas, type Schema } from "@/server/api/rest/schema";
import { typeText } from "./type-text";

const INTRODUCTION = `# API reference

Generated from the routers by \`npx vitest run scripts/api -u\`. The [API](api.md) page says how to call them. Results are
shown one level deep: \`/api/openapi.json\` and the types of \`belay/client\` have every field, and every bound on an input.`;

/** Every procedure in Markdown, from the same schemas as the OpenAPI document. */
export function referenceOf({ results, named }: ResultSchemas): string {
  const sorted = operations().toSorted((one, other) => one.name.localeCompare(other.name, "en"));
  const tags = [...new Set(sorted.map(tagOf))];
  const resolved = (schema: Schema = {}): Schema => {
    const target = named[schema.$ref?.slice(COMPONENTS.length) ?? ""];
    return target?.type === "object" ? target : schema;
  };
  const sections = tags.flatMap((tag) => [
    `## ${tag}`,
    ...sorted.filter((each) => tagOf(each) === tag).map((each) => entryOf(each, resolved(results[each.name]))),
  ]);
  return [INTRODUCTION, tags.map((tag) => `[${tag}](#${tag.toLowerCase()})`).join(", "), ...sections].join("\n\n");
}

function entryOf({ name, type, meta, method, path, fields }: Operation, result: Schema): string {
  const inputs = Object.entries(fields.properties).map(([field, schema]) => {
    const fallback = schema.default === undefined ? "" : ` = ${JSON.stringify(schema.default)}`;
    return `\`${field}${fields.required.includes(field) ? "" : "?"}: ${typeText(schema, { depth: 1, comments: false })}${fallback}\``;
  });
  const shown = typeText(result, { depth: 1, comments: false });
  const role = `${meta.needs ?? "owner"}${meta.reach === "installation" ? " of the first organisation" : ""}`;
  return [
    `### \`${name}\`\n`,
    `${meta.summary ?? ""}\n`,
    `- ${type}, \`${method} ${path}\`; needs ${role}`,
    ...(inputs.length > 0 ? [`- Takes ${inputs.join(", ")}`] : []),
    `- ${type === "subscription" ? "Streams" : "Gives"} \`${shown}\``,
  ].join("\n");
}
