import { Argument, type Command } from "commander";
import { STEPS } from "@/server/run/lessons";
import { lazily } from "../lazily";
import { inProject } from "../project-option";

const verbs = (): Promise<typeof import("../verbs/lessons")> => import("../verbs/lessons");
const step = (): Argument => new Argument("<step>", "of the ladder").choices(STEPS);

export function addLessonVerbs(program: Command): void {
  const lessons = program.command("lessons").description("Take recurring failures up the instruction ladder.");
  const verb = (usage: string, description: string): Command =>
    lessons
      .command(usage, { isDefault: usage === "list" })
      .description(description)
      .option("--json", "print JSON");

  inProject(verb("list", "List the offers, and the adopted lessons with whether each failure came back.")).action(
    lazily(async () => (await verbs()).list),
  );
  inProject(verb("show <pattern>", "Show where one pattern stands.")).action(lazily(async () => (await verbs()).show));
  inProject(verb("draft <pattern>", "Print a step's draft, made from the pattern's evidence."))
    .addArgument(step())
    .action(lazily(async () => (await verbs()).draft));
  inProject(verb("adopt <pattern>", "Adopt a step, so that later runs get it."))
    .addArgument(step())
    .argument("<file>", "the draft, as you have edited it")
    .option("--dry-run", "only validate it, and replay a policy's rules")
    .action(lazily(async () => (await verbs()).adopt));
  inProject(verb("dismiss <pattern>", "Put an offer aside.")).action(lazily(async () => (await verbs()).dismiss));
  verb("withdraw <lesson>", "Stop adding an adopted check to runs.").action(
    lazily(async () => (await verbs()).withdraw),
  );
}
