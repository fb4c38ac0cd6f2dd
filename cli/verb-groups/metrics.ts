import { Option, type Command } from "commander";
import { lazily } from "../lazily";
import { inProject } from "../project-option";

function selecting(command: Command): Command {
  return inProject(command)
    .option("--from <day>", "the first day of UTC, as YYYY-MM-DD; by default 30 days are shown")
    .option("--to <day>", "the last day; by default today")
    .option("--contract <name>", "only its runs")
    .option("--agent <name>", "only its runs")
    .option("--model <id>", "only its runs")
    .option("--harness <version>", "only its runs")
    .option("--json", "print JSON");
}

export function addMetricsVerbs(program: Command): void {
  const metrics = program.command("metrics").description("See whether agents pay off.");
  selecting(metrics.command("show", { isDefault: true }).description("Show every metric, with its sample size."))
    .option("--split <dimension>", "project, contract, agent, model or harness")
    .option("--groups <n>", "the most groups of a split to show", Number)
    .option("--bucket <period>", "day, week or month, for JSON and CSV")
    .addOption(new Option("--csv", "print CSV, with a row for each period").conflicts("json"))
    .action(lazily(async () => (await import("../verbs/metrics")).show));
  selecting(metrics.command("runs <metric>").description("List the runs behind a metric.")).action(
    lazily(async () => (await import("../verbs/metrics")).runs),
  );
  metrics
    .command("price [usd]")
    .description("Show or set the price of a review minute.")
    .option("--json", "print JSON")
    .action(lazily(async () => (await import("../verbs/metrics")).price));
  inProject(program.command("harness [contract]"))
    .description("Show the harness sheet of a project or of one contract, with its maturity level and the next step.")
    .addHelpText("after", '\nFor the versions of the harness, see "belay harnesses".')
    .option("--json", "print JSON")
    .action(lazily(async () => (await import("../verbs/harness")).harness));
}
