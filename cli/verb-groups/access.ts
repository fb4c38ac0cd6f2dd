import { Argument, Option, type Command } from "commander";
import { ROLES } from "@/server/base/roles";
import { jsonVerb } from "../json-verb";
import { lazily } from "../lazily";

const roleOption = (description: string): Option => new Option("--role <role>", description).choices(ROLES);

function verbOf(group: Command, usage: string, description: string): Command {
  return jsonVerb(group, usage, description, { isDefault: usage === "list" });
}

export function addAccessVerbs(program: Command): void {
  const token = program.command("token").description("Manage API tokens.");
  verbOf(token, "create <name>", "Print a new API token. It cannot be shown again.")
    .addOption(roleOption("what it may do; by default your role, and at most lead"))
    .option("--project <project>", "hold it to one project, by name or id")
    .option("--read-only", "let it change nothing")
    .option("--expires <age>", "such as 12h or 90d; by default never")
    .option("--for <email>", "on the server: the member whom it counts as")
    .action(lazily(async () => (await import("../verbs/token")).create));
  verbOf(token, "list", "List your tokens, or everyone's for an owner.")
    .option("--all", "also those that were revoked or have expired")
    .action(lazily(async () => (await import("../verbs/token")).list));
  verbOf(token, "revoke <id>", "Revoke a token, and the tokens that it made.").action(
    lazily(async () => (await import("../verbs/token")).revoke),
  );

  const member = program.command("member").description("Manage who belongs to the organisation.");
  verbOf(member, "list", "List the members with their roles.").action(
    lazily(async () => (await import("../verbs/members")).list),
  );
  verbOf(member, "role <email>", "Change a member's role.")
    .addArgument(new Argument("<role>").choices(ROLES))
    .action(lazily(async () => (await import("../verbs/members")).setRole));
  verbOf(member, "remove <email>", "Remove a member, and revoke their tokens.").action(
    lazily(async () => (await import("../verbs/members")).remove),
  );

  const invitation = program.command("invitation").description("Invite people to the organisation.");
  verbOf(invitation, "list", "List the invitations that nobody has accepted.").action(
    lazily(async () => (await import("../verbs/members")).listInvitations),
  );
  verbOf(invitation, "create <email>", "Print a one-time link to pass on.")
    .addOption(roleOption("the role that they join with").default("viewer"))
    .action(lazily(async () => (await import("../verbs/members")).invite));
  verbOf(invitation, "withdraw <email>", "End an invitation's link.").action(
    lazily(async () => (await import("../verbs/members")).withdraw),
  );

  const organisation = program.command("organisation").alias("org").description("Keep organisations.");
  verbOf(organisation, "list", "List them. On the server, BELAY_ORGANISATION chooses the one to work in.").action(
    lazily(async () => (await import("../verbs/organisations")).list),
  );
  verbOf(organisation, "create <name>", "Create an organisation.")
    .option("--owner <email>", "invite its first owner")
    .action(lazily(async () => (await import("../verbs/organisations")).create));
  verbOf(organisation, "rename <name>", "Rename the organisation.").action(
    lazily(async () => (await import("../verbs/organisations")).rename),
  );

  verbOf(program, "audit", "List who changed what, newest first.")
    .option("--action <action>", "such as secrets.set, or its group, secrets")
    .option("--actor <who>", "a member's e-mail address, or an actor's id")
    .option("--target <id>", "the id or name of what was acted on")
    .option("--limit <n>", "the most entries, or all", "50")
    .action(lazily(async () => (await import("../verbs/audit")).audit));
}
