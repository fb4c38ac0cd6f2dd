import { Option, type Command } from "commander";
import { jsonVerb } from "../json-verb";
import { lazily } from "../lazily";
import { inProject } from "../project-option";

const KINDS = ["fact", "decision", "progress", "lesson"];
const STATUSES = ["active", "waiting", "merged", "superseded", "retired", "refused", "all"];

const verbs = (): Promise<typeof import("../verbs/memory")> => import("../verbs/memory");

export function addMemoryVerbs(program: Command): void {
  const memory = program.command("memory").description("Search and look after what a project remembers.");
  const kind = (description: string): Option => new Option("--kind <kind>", description).choices(KINDS);
  const writing = (command: Command): Command =>
    command
      .option("--reason <text>", "why it is so")
      .option("--topic <topic>", "it supersedes older memories on this topic");

  jsonVerb(memory, "list", "List the newest 200 memories.")
    .addOption(new Option("--status <status>", "which to list").choices(STATUSES).default("active"))
    .addOption(kind("only this kind"))
    .option("--run <run>", "only what this run noted")
    .option("--notes", "the notes that runs kept to themselves")
    .action(lazily(async () => (await verbs()).list));
  jsonVerb(memory, "search <words...>", "Find memories as an agent's recall does, best first.").action(
    lazily(async () => (await verbs()).search),
  );
  jsonVerb(memory, "show <id>", "Print one memory, with its source.").action(lazily(async () => (await verbs()).show));
  writing(jsonVerb(memory, "add <text>", "Tell every later run of the project something."))
    .addOption(kind("what it is").default("fact"))
    .option("--pin", "put it in every brief")
    .action(lazily(async () => (await verbs()).add));
  writing(
    jsonVerb(memory, "edit <id>", "Change a memory that is active or waits.").option("--text <text>", "what it says"),
  )
    .addOption(kind("what it is"))
    .option("--untie", "keep it whatever becomes of its files")
    .action(lazily(async () => (await verbs()).edit));
  for (const [name, description] of [
    ["accept", "Make a memory active: one that waits, one that was set aside, or a run's note."],
    ["refuse", "Turn down a memory that waits. The same words are not put to anyone again."],
    ["pin", "Put a memory in every brief."],
    ["unpin", "Leave a memory to be recalled when it fits."],
    ["retire", "Stop giving a memory to agents."],
  ] as const) {
    jsonVerb(memory, `${name} <id>`, description).action(lazily(async () => (await verbs()).changing(name)));
  }
  jsonVerb(memory, "embed", "Give a vector to every memory that has none, as after a change of BELAY_EMBEDDER.").action(
    lazily(async () => (await verbs()).embed),
  );
  inProject(memory);
  memory
    .command("install")
    .description("Download the small model that BELAY_EMBEDDER=local uses, to this machine.")
    .action(lazily(async () => (await import("../verbs/install-embedder")).install));
}
