import { z } from "zod";
import { BelayError } from "@/server/base/errors";
import { choice, optional, text } from "@/server/contract/fields";
import { toProblems } from "@/server/contract/findings";
import { formatProblem, readYaml } from "@/server/contract/parse";
import { readField } from "@/server/contract/read-tree";
import { isEmpty } from "@/server/contract/yaml-tree";
import { CASE_KINDS } from "@/server/run/evals";
import { SPLITS } from "@/server/run/trial";

const suiteFileSchema = z.strictObject({
  suite: optional(text, "Its name. Default: the folder's."),
  cases: optional(
    z.record(
      text,
      z.strictObject({
        kind: optional(choice(CASE_KINDS), "Default: rubric if it has a sentence to judge, else golden."),
        split: optional(choice(SPLITS), "Default: by a hash of its name."),
        parameters: optional(z.record(text, text), "Values for the contract's parameters."),
      }),
    ),
    "What a contract cannot say about a case, by the case's name.",
  ),
});
export type SuiteFile = z.infer<typeof suiteFileSchema>;

/** Reads a suite.yaml, with the same tolerance and the same errors as a contract. */
export function parseSuiteFile(source: string, file: string): SuiteFile {
  const { text: clean, tree, problems: syntax } = readYaml(source, "suite file");
  if (tree && isEmpty(tree) && syntax.length === 0) return {};
  const reading = tree && readField(tree, suiteFileSchema, "suite");
  const problems = toProblems(clean, [...syntax, ...(reading?.problems ?? [])]);
  if (reading && problems.length === 0) return suiteFileSchema.parse(reading.value);
  const lines = problems.map((each) => formatProblem(file, { ...each, message: each.message.replace(/^suite\./, "") }));
  throw new BelayError("bad_input", lines.join("\n"));
}
