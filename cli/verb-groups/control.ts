import { InvalidArgumentError, type Command } from "commander";
import { lazily } from "../lazily";
import { ofManyRuns } from "./holds";

const RUN_JSON = "never prompt, and print one JSON object";

function eventNumber(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text.trim())) return Number(text);
  throw new InvalidArgumentError('Give the number of an event, as "belay checkpoints RUN" lists them.');
}

export function addControlVerbs(program: Command): void {
  const verb = (usage: string, description: string, json: string = "print JSON"): Command =>
    program.command(usage).description(description).option("--json", json);
  ofManyRuns(verb("pause [run]", 'Pause a run, or many, after the step in hand. "belay resume" goes on.'))
    .option("--reason <text>", "shown in the trace")
    .action(lazily(async () => (await import("../verbs/holds")).pause));
  verb("message <run> <text>", "Tell a run's agent something. It reads it in its next request.").action(
    lazily(async () => (await import("../verbs/control")).message),
  );
  verb("connect <run>", "Print a URL and a new token with which a remote agent takes a run over MCP.").action(
    lazily(async () => (await import("../verbs/connect")).connect),
  );
  verb("raise <run>", "Raise a run's budgets to new totals. A run that one of them ended goes on.", RUN_JSON)
    .option("--attempts <n>", "how often the work may be verified")
    .option("--turns <n>", "how many replies the model may give")
    .option("--minutes <time>", "working time, such as 45 or 1h30m")
    .option("--usd <amount>", "what the model may cost")
    .option("--stalled-attempts <n>", "how many attempts in a row may make no progress")
    .option("--deleted-files <n>", "how many files the agent may delete")
    .action(lazily(async () => (await import("../verbs/control")).raise));
  verb("checkpoints <run>", "List the points that a run can be forked from, oldest first.").action(
    lazily(async () => (await import("../verbs/fork")).checkpoints),
  );
  verb("fork <run>", "Start a new run from a checkpoint of another, and follow it.", RUN_JSON)
    .option("--at <seq>", "the event to start from; the default is the last", eventNumber)
    .option("--contract <file>", "use this contract in place of the parent's")
    .option("--model <id>", "use this model")
    .option("--harness <version>", "use this harness version in place of the parent's")
    .action(lazily(async () => (await import("../verbs/fork")).fork));
  verb("compare <a> <b>", "Show two runs side by side, with the diff between their results.").action(
    lazily(async () => (await import("../verbs/compare")).compare),
  );
}
