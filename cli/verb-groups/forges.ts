import { Option, type Command } from "commander";
import { FORGE_KINDS } from "@/server/project/forges";
import { jsonVerb } from "../json-verb";
import { lazily } from "../lazily";
import { inProject } from "../project-option";

export function addForgeVerbs(program: Command): void {
  const forge = program.command("forge").description("Connect a project to repositories on Gitea, GitHub or GitLab.");
  const granting = (command: Command): Command =>
    command
      .option("--merge", "let Belay merge what is accepted")
      .option(
        "--targets <globs>",
        "the branches that Belay may deliver to, with commas between; by default only the default branch",
      );

  jsonVerb(forge, "list", "List the connections.").action(lazily(async () => (await import("../verbs/forge")).list));
  granting(
    jsonVerb(
      forge,
      "add <url>",
      "Connect the repository at this address. The token comes from stdin, or from a hidden prompt.",
    ),
  )
    .addOption(new Option("--kind <kind>", "needed unless the host tells; Forgejo is gitea").choices(FORGE_KINDS))
    .option("--name <name>", "by default its kind")
    .option("--forge-url <url>", "the forge's own address, if it lies under a path")
    .action(lazily(async () => (await import("../verbs/forge")).add));
  granting(jsonVerb(forge, "update [name]", "Replace the token, or change what Belay may do."))
    .option("--no-merge", "leave every merge to people")
    .option("--token", "read a new token from stdin, or from a hidden prompt")
    .action(lazily(async () => (await import("../verbs/forge")).update));
  jsonVerb(forge, "test [name]", "Try the token, its rights and a fetch. Exits 1 if one fails.").action(
    lazily(async () => (await import("../verbs/forge")).test),
  );
  jsonVerb(forge, "webhook [name]", "Print the address and secret for the forge's webhook.")
    .option("--register", "add the webhook on the forge, and print no secret")
    .option("--rotate", "make a new secret; a registered webhook gets it too")
    .action(lazily(async () => (await import("../verbs/forge")).webhook));
  jsonVerb(forge, "remove <name>", "Remove a connection, its token and the webhook that Belay registered.").action(
    lazily(async () => (await import("../verbs/forge")).remove),
  );
  inProject(forge);
}
