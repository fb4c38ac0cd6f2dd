import { Option, type Command } from "commander";
import { jsonVerb } from "../json-verb";
import { lazily } from "../lazily";
import { inProject } from "../project-option";

const VERDICTS = ["verified", "unverified", "failed", "stopped"];
const REVIEWS = ["accepted", "rejected", "changes_requested", "none"];

const comments = (): Promise<typeof import("../verbs/comment")> => import("../verbs/comment");
const links = (): Promise<typeof import("../verbs/share")> => import("../verbs/share");

export function addReviewVerbs(program: Command, count: (text: string) => number): void {
  inProject(jsonVerb(program, "receipts [words...]", "Find the receipts that have all these words, newest first."))
    .addOption(new Option("--verdict <verdict>", "only this verdict").choices(VERDICTS))
    .addOption(new Option("--review <review>", "only this review").choices(REVIEWS))
    .option("--agent <agent>", "built-in, attested, an outside agent's name, or a model's id")
    .option("--path <path>", "a changed file, a folder, a file's name, or *.EXTENSION")
    .option("--from <day>", "finished on or after this day, such as 2026-03-01, or this time")
    .option("--to <day>", "finished on or before this day, or this time")
    .option("--limit <n>", "the most to list", count, 50)
    .action(lazily(async () => (await import("../verbs/receipts")).receipts));

  const comment = program.command("comment").description("Comment on a result that awaits its review.");
  jsonVerb(comment, "add <run> <text>", 'Store a comment. It may start with "PATH:LINE: ".').action(
    lazily(async () => (await comments()).add),
  );
  jsonVerb(comment, "list <run>", "List everyone's comments, oldest first.").action(
    lazily(async () => (await comments()).list),
  );
  jsonVerb(comment, "delete <run> <id>", "Delete a comment.").action(lazily(async () => (await comments()).remove));

  const share = program.command("share").description("Manage read-only links to a receipt, which need no sign-in.");
  jsonVerb(share, "create <run>", "Print a new link. It cannot be shown again.")
    .option("--expires <age>", "how long it lasts, such as 12h or 30d; by default until it is revoked")
    .action(lazily(async () => (await links()).create));
  jsonVerb(share, "list <run>", "List a receipt's links, newest first.").action(
    lazily(async () => (await links()).list),
  );
  jsonVerb(share, "revoke <run> <id>", "End a link at once.").action(lazily(async () => (await links()).revoke));
}
