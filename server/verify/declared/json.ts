import type { JsonCheck } from "@/server/contract/kinds/json";
import type { DeclaredContext, Finding } from "./context";
import { fromFaults } from "./findings";
import { readFromBase, readTexts, untouchedRisks } from "./reading";
import { onThread } from "./thread";

const MAX_JSON_BYTES = 16 * 1024 * 1024;

type Validation = { unusable: string } | { faults: string[]; ignored: string[] };

export async function checkJson({ path: pattern, schema }: JsonCheck, context: DeclaredContext): Promise<Finding> {
  const schemaText = typeof schema === "string" ? await readFromBase(context, schema) : JSON.stringify(schema);
  const isYaml = typeof schema === "string" && /\.ya?ml$/i.test(schema);
  const files = await context.withCopy("result", ({ folder }) => readTexts(folder, pattern, MAX_JSON_BYTES));
  const work = { doing: `Validating ${pattern}`, signal: context.signal };
  const validation = await onThread<Validation>("schema", { schemaText, isYaml, files }, work);
  if ("unusable" in validation) {
    return { status: "no_evidence", reason: `The schema cannot be used: ${validation.unusable}.` };
  }
  const paths = files.map(({ path }) => path);
  const ignored = validation.ignored.map((note) => `Part of the schema checks nothing: ${note}.`);
  return {
    ...fromFaults(
      validation.faults,
      paths.map((path) => `${path} matches the schema.`),
    ),
    risks: [...ignored, ...(await untouchedRisks(context, paths))],
  };
}
