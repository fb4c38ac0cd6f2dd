import { existsSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { BelayError } from "@/server/base/errors";
import { DEFAULTS_FILE, withObjective } from "@/server/contract/project-defaults";
import { reportOn } from "@/server/contract/report";
import { isWorkflow } from "@/server/workflow/parse";
import { loadContract } from "./contract-file";
import { tell } from "./output";

/** What `belay run` was given: a file, or a sentence on the project's defaults. Undefined when invalid. */
export async function loadTask(argument: string): Promise<{ text: string; directory: string } | undefined> {
  const file = isSentence(argument) ? defaultsFile() : argument;
  const directory = dirname(resolve(file));
  const { text, report } = await loadContract(file, async (written) =>
    file === argument && isWorkflow(written)
      ? (await import("./workflow-file")).reportOnWorkflow(written, directory)
      : reportOn(written),
  );
  if (!report.valid) return undefined;
  if (file !== argument && dirname(file) !== ".") tell(`Using ${file}.`);
  return { text: file === argument ? text : withObjective(text, argument.trim()), directory };
}

/** A mistyped file name must not start a run, so only several words that look like no path are one. */
function isSentence(argument: string): boolean {
  const words = argument.trim();
  const looksLikeFile = /^(\.{0,2}|~)\//.test(words) || /\.ya?ml$/i.test(words);
  return /\s/.test(words) && !looksLikeFile && !existsSync(argument);
}

/** The nearest one, from the working folder up to the top of its repository. */
function defaultsFile(): string {
  for (let folder = process.cwd(); ; folder = dirname(folder)) {
    const file = join(folder, DEFAULTS_FILE);
    if (existsSync(file)) return relative(".", file);
    if (existsSync(join(folder, ".git")) || dirname(folder) === folder) break;
  }
  throw new BelayError(
    "bad_input",
    `There is no such file, and no ${DEFAULTS_FILE} to run it with as an objective. Check the path, or run "belay init" first.`,
  );
}
