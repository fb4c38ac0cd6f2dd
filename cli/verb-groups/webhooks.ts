import type { Command } from "commander";
import { lazily } from "../lazily";

const verbs = (): Promise<typeof import("../verbs/webhook")> => import("../verbs/webhook");

export function addWebhookVerbs(
  program: Command,
  wholeNumber: (min: number, max: number) => (text: string) => number,
): void {
  const group = program.command("webhook").description("Send webhooks, and notices to Slack or by e-mail.");
  const verb = (usage: string, description: string): Command =>
    group.command(usage).description(description).option("--json", "print JSON");
  const written = (command: Command): Command =>
    command
      .option("--name <name>", "what lists call it")
      .option("--events <types>", "what it is told, with commas between")
      .option("--project <project>", "only of this project, by its name or id");

  verb("list", "List the endpoints.").action(lazily(async () => (await verbs()).list));
  written(
    verb(
      "add <address>",
      "Add an endpoint: a URL, or e-mail addresses with commas between. With -, read it from stdin.",
    ),
  )
    .option("--slack", "the URL takes Slack's messages")
    .action(lazily(async () => (await verbs()).add));
  written(verb("edit <id>", "Change an endpoint."))
    .option("--all-projects", "of every project")
    .option("--address <address>", "a new URL or new recipients; - reads stdin")
    .option("--on", "send to it")
    .option("--off", "send nothing to it")
    .action(lazily(async () => (await verbs()).edit));
  verb("ping <id>", "Send a test message. Exits 1 unless it is taken.").action(
    lazily(async () => (await verbs()).ping),
  );
  verb("rotate <id>", "Print a new signing secret.")
    .option("--overlap <hours>", "how long the old one also signs", wholeNumber(0, 168), 24)
    .action(lazily(async () => (await verbs()).rotate));
  verb("deliveries [id]", "List deliveries, newest first: all, or one endpoint's.")
    .option("--status <status>", "pending, sending, delivered or failed")
    .option("--limit <n>", "the most to list", wholeNumber(1, 1_000_000), 50)
    .action(lazily(async () => (await verbs()).deliveries));
  verb("delivery <id>", "Show a delivery's message and attempts.").action(lazily(async () => (await verbs()).delivery));
  verb("redeliver <id>", "Queue a delivery again. With an endpoint's id, all of its failed ones.").action(
    lazily(async () => (await verbs()).redeliver),
  );
  verb("remove <id>", "Remove an endpoint with its deliveries.").action(lazily(async () => (await verbs()).remove));
}
