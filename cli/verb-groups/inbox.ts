import { Option, type Command } from "commander";
import { INBOX_KINDS } from "@/server/run/inbox";
import { jsonVerb } from "../json-verb";
import { lazily } from "../lazily";

export function addInboxVerbs(program: Command, limit: (text: string) => number): void {
  const inbox = program.command("inbox").description("See and share out what waits for a person.");
  const verb = (usage: string, description: string): Command =>
    jsonVerb(inbox, usage, description, { isDefault: usage === "list" });
  verb("list", 'List everything that waits, riskiest and oldest first. "belay inbox" alone does the same.')
    .addOption(new Option("--kind <kind>", "only this kind").choices(INBOX_KINDS))
    .addOption(new Option("--mine", "only what is assigned to whoever made the token").conflicts("assignee"))
    .option("--assignee <who>", 'only what this e-mail address has, or "nobody"')
    .option("--project <name>", "only this project")
    .option("--limit <n>", "the most to list", limit)
    .action(lazily(async () => (await import("../verbs/inbox")).list));
  verb("assign <id> <who>", 'Assign an item to a member\'s e-mail address, to "me" or to "nobody".').action(
    lazily(async () => (await import("../verbs/inbox")).assign),
  );
  verb("assignees", "List the members to whom an item can be assigned.").action(
    lazily(async () => (await import("../verbs/inbox")).assignees),
  );
}
