import type { Command } from "commander";
import { jsonVerb } from "../json-verb";
import { lazily } from "../lazily";

export function addEffectVerbs(program: Command): void {
  jsonVerb(program, "effects [run]", "List a run's effects, or with no run, those that need a person.").action(
    lazily(async () => (await import("../verbs/effects")).effects),
  );
  jsonVerb(program, "settle <id>", "Say what became of an effect that Belay could not confirm.")
    .option("--happened", "it took place")
    .option("--not-happened", "it did not")
    .requiredOption("--reason <text>", "how you know; kept on the receipt")
    .option("--result <json>", "what the service would have answered, for a later rollback")
    .action(lazily(async () => (await import("../verbs/effects")).settle));
  jsonVerb(program, "rollback <run>", "Undo a finished run's effects, latest first, each with an approval.")
    .option("--plan", "only show what would be undone, and what cannot be")
    .action(lazily(async () => (await import("../verbs/effects")).rollback));
}
