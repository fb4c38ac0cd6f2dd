import type { Command } from "commander";
import { lazily } from "../lazily";
import { inProject } from "../project-option";

export function addSecretVerbs(program: Command): void {
  const secret = program.command("secret").description("Keep the secrets that tools and checks send.");
  secret
    .command("list")
    .description("List the secrets and their hosts. No value is ever shown.")
    .option("--json", "print JSON")
    .action(lazily(async () => (await import("../verbs/secret")).list));
  secret
    .command("set <name>")
    .description("Store or replace a secret. Its value comes from stdin, or from a hidden prompt.")
    .option("--host <host>", "where it may be sent: host, host:port or *.domain; repeat for more", collect)
    // The verb refuses them itself, with a word on where the value goes.
    .allowExcessArguments()
    .action(lazily(async () => (await import("../verbs/secret")).set));
  secret
    .command("remove <name>")
    .description("Delete a secret.")
    .action(lazily(async () => (await import("../verbs/secret")).remove));
  inProject(secret);
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, ...value.split(",")];
}
