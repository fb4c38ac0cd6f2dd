import type { Command } from "commander";
import { jsonVerb } from "../json-verb";
import { lazily } from "../lazily";

const verbs = (): Promise<typeof import("../verbs/webhook")> => import("../verbs/webhook");

export function addWebhookVerbs(
  program: Command,
  wholeNumber: (min: number, max: number) => (text: string) => number,
): void {
  const group = program.command("webhook").description("Send webhooks, and notices to Slack or by e-mail.");
  const written = (command: Command): Command =>
    command
      .option("--name <name>", "what lists call it")
      .option("--events <types>", "what it is told, with commas between")
      .option("--project <project>", "only of this project, by its name or id");

  jsonVerb(group, "list", "List the endpoints.").action(lazily(async () => (await verbs()).list));
  written(
    jsonVerb(
      group,
      "add <address>",
      "Add an endpoint: a URL, or e-mail addresses with commas between. With -, read it from stdin.",
    ),
  )
    .option("--slack", "the URL takes Slack's messages")
    .action(lazily(async () => (await verbs()).add));
  written(jsonVerb(group, "edit <id>", "Change an endpoint."))
    .option("--all-projects", "of every project")
    .option("--address <address>", "a new URL or new recipients; - reads stdin")
    .option("--on", "send to it")
    .option("--off", "send nothing to it")
    .action(lazily(async () => (await verbs()).edit));
  jsonVerb(group, "ping <id>", "Send a test message. Exits 1 unless it is taken.").action(
    lazily(async () => (await verbs()).ping),
  );
  jsonVerb(group, "rotate <id>", "Print a new signing secret.")
    .option("--overlap <hours>", "how long the old one also signs", wholeNumber(0, 168), 24)
    .action(lazily(async () => (await verbs()).rotate));
  jsonVerb(group, "deliveries [id]", "List deliveries, newest first: all, or one endpoint's.")
    .option("--status <status>", "pending, sending, delivered or failed")
    .option("--limit <n>", "the most to list", wholeNumber(1, 1_000_000), 50)
    .action(lazily(async () => (await verbs()).deliveries));
  jsonVerb(group, "delivery <id>", "Show a delivery's message and attempts.").action(
    lazily(async () => (await verbs()).delivery),
  );
  jsonVerb(group, "redeliver <id>", "Queue a delivery again. With an endpoint's id, all of its failed ones.").action(
    lazily(async () => (await verbs()).redeliver),
  );
  jsonVerb(group, "remove <id>", "Remove an endpoint with its deliveries.").action(
    lazily(async () => (await verbs()).remove),
  );
}
