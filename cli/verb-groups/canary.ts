import { InvalidArgumentError, type Command } from "commander";
import { DEFAULT_CANARY, MAX_CANARY_SHARE } from "@/server/run/canary";
import { lazily } from "../lazily";
import { inProject } from "../project-option";

const verbs = (): Promise<typeof import("../verbs/canary")> => import("../verbs/canary");

function amount(text: string): number {
  if (/^\d{1,9} ?%?$/.test(text.trim())) return Number.parseInt(text);
  throw new InvalidArgumentError("Give a whole number, such as 20.");
}

export function withCanaryTerms(command: Command): Command {
  const { share, runs } = DEFAULT_CANARY;
  return command
    .option("--share <percent>", `of new runs, up to ${MAX_CANARY_SHARE}; by default ${share}`, amount)
    .option("--runs <n>", `how many each side needs before it has held; by default ${runs}`, amount)
    .option("--activate", "make it current by itself once it has held, and do not wait for a person");
}

export function addCanaryVerbs(program: Command): void {
  const group = program.command("canary").description("Try a harness version on a share of the project's new runs.");
  const verb = (usage: string, description: string): Command =>
    inProject(
      group
        .command(usage, { isDefault: usage.startsWith("show") })
        .description(description)
        .option("--json", "print JSON"),
    );
  verb("show [canary]", "Show how a canary does: by default, the latest.").action(
    lazily(async () => (await verbs()).showOne),
  );
  verb("list", "List the canaries, newest first.").action(lazily(async () => (await verbs()).list));
  withCanaryTerms(verb("start <version>", "Give a version a share. It is rolled back if it does worse.")).action(
    lazily(async () => (await verbs()).start),
  );
  verb("promote [canary]", "Make its version the current one.")
    .option("--reason <text>", "kept in the history")
    .action(lazily(async () => (await verbs()).deciding("promote")));
  verb("stop [canary]", "End it, so that new runs get the current version.")
    .option("--reason <text>", "kept with the canary")
    .action(lazily(async () => (await verbs()).deciding("stop")));
  verb("dismiss [canary]", "Take one that has ended out of the inbox.").action(
    lazily(async () => (await verbs()).deciding("dismiss")),
  );
}
