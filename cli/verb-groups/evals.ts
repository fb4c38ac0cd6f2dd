import { InvalidArgumentError, Option, type Command } from "commander";
import { DEFAULT_EVAL_CONCURRENCY, MAX_EVAL_CONCURRENCY, MAX_TRIALS_PER_CASE, MAX_VARIANTS } from "@/server/run/evals";
import type { Split } from "@/server/run/trial";
import { dollars } from "../dollars-option";
import { lazily } from "../lazily";
import { inProject } from "../project-option";

export type WholeNumber = (min: number, max: number) => (text: string) => number;

const repeated = (text: string, all: string[] = []): string[] => [...all, text];

function splitOption(description: string): Option {
  return new Option("--split <split>", `held-in or held-out: ${description}`).argParser((text): Split => {
    const [, side] = /^held[-_ ]?(in|out)$/.exec(text.toLowerCase()) ?? [];
    if (side) return side === "in" ? "held_in" : "held_out";
    throw new InvalidArgumentError("Give held-in or held-out.");
  });
}

function reporting(command: Command): Command {
  return command
    .option("--junit <file>", "also write the results as JUnit XML")
    .option("--json", "print one JSON object");
}

export function withTrialOptions(command: Command, wholeNumber: WholeNumber, { bySplit = true } = {}): Command {
  command.option("--case <name>", "only this case; may be repeated", repeated);
  if (bySplit) command.addOption(splitOption("only its cases"));
  return command
    .option("--suite <name>", "store a folder's cases under this name")
    .option("--judge <model>", "rules on every case's sentences")
    .option("--concurrency <n>", "trials at once", wholeNumber(1, MAX_EVAL_CONCURRENCY), DEFAULT_EVAL_CONCURRENCY)
    .option("--max-usd <dollars>", "the most that it may cost in all", dollars(0.001));
}

export function addEvalVerbs(program: Command, wholeNumber: WholeNumber): void {
  const running = (command: Command): Command => withTrialOptions(reporting(inProject(command)), wholeNumber);
  const verbs = (): Promise<typeof import("../verbs/eval")> => import("../verbs/eval");
  const reads = (): Promise<typeof import("../verbs/evals")> => import("../verbs/evals");

  running(program.command("eval <suite>"))
    .description("Measure a folder of contracts, or a stored suite. Exits 0 if every trial was verified, else 1.")
    .option("--trials <n>", "of each case", wholeNumber(1, MAX_TRIALS_PER_CASE), 1)
    .option("--model <id>", "in place of each case's; repeat it to compare", repeated)
    .option(
      "--agent <name>",
      "built-in, claude-code, codex, opencode, gemini or a command; repeat it to compare",
      repeated,
    )
    .option("--harness <version>", "in place of the current one; repeat it to compare", repeated)
    .action(lazily(async () => (await verbs()).runEval));

  const evals = program.command("evals").description("Keep eval suites, and read their results.");
  const verb = (usage: string, description: string): Command => evals.command(usage).description(description);
  const json = (command: Command): Command => command.option("--json", "print JSON");
  json(inProject(evals.command("list", { isDefault: true }).description("List evals, newest first.")))
    .option("--limit <n>", "the most to list", wholeNumber(1, 1_000_000))
    .action(lazily(async () => (await reads()).list));
  reporting(verb("show <eval>", "Show an eval's results so far.")).action(lazily(async () => (await verbs()).show));
  reporting(verb("resume <eval>", "Go on with an eval that was interrupted, and follow it to its end.")).action(
    lazily(async () => (await verbs()).resume),
  );
  json(verb("cancel <eval>", "Cancel an eval and its trials under way.")).action(
    lazily(async () => (await verbs()).cancel),
  );
  json(verb("compare <baseline> <candidate>", "Compare two evals case by case."))
    .option("--baseline-variant <n>", "which of its variants, from 1", wholeNumber(1, MAX_VARIANTS), 1)
    .option("--candidate-variant <n>", "which of its variants, from 1", wholeNumber(1, MAX_VARIANTS), 1)
    .action(lazily(async () => (await reads()).compare));
  running(verb("prove <suite>", "Show that each case fails untouched, and passes with its reference solution.")).action(
    lazily(async () => (await verbs()).prove),
  );
  json(inProject(verb("suites", "List the project's suites."))).action(lazily(async () => (await reads()).suites));
  json(inProject(verb("cases <suite>", "List a stored suite's cases.")))
    .addOption(splitOption("only its cases"))
    .action(lazily(async () => (await reads()).cases));
  json(inProject(verb("save <folder>", "Store a folder of contracts as a suite, and run nothing.")))
    .option("--suite <name>", "its name; by default that in suite.yaml, or the folder's")
    .action(lazily(async () => (await reads()).save));
  json(verb("add <run>", "Make a regression case from a run."))
    .option("--suite <name>", "by default regressions")
    .action(lazily(async () => (await reads()).add));
  json(verb("remove <case>", "Take a case, by its id, out of its suite.")).action(
    lazily(async () => (await reads()).remove),
  );
  json(verb("import <source> <folder>", "Write Harbor task folders, or a file of SWE-bench instances, as a suite."))
    .option("--case <name>", "only this task or instance; may be repeated", repeated)
    .option("--repositories <folder>", "SWE-bench: clones to use in place of GitHub, each named OWNER__NAME")
    .option("--setup <command>", "SWE-bench: installs a repository and pytest into .venv")
    .action(lazily(async () => (await import("../verbs/import-suite")).importSuite));

  program
    .command("trajectory <run>")
    .description("Print a run and its children in Harbor's Agent Trajectory Interchange Format (ATIF).")
    .action(lazily(async () => (await reads()).trajectory));
}
