import { InvalidArgumentError, Option, type Command } from "commander";
import { jsonVerb } from "../json-verb";
import { lazily } from "../lazily";
import { inProject } from "../project-option";

function version(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("Give a whole number from 1.");
  return Number(text);
}

export function addKnowledgeVerbs(program: Command): void {
  const verb = (parent: Command, usage: string, description: string): Command =>
    inProject(jsonVerb(parent, usage, description, { isDefault: usage === "list" }));

  verb(program, "map [source]", "Print the project map of a folder, a git URL or a contract's workspace.")
    .option("--ref <ref>", "the branch, tag or commit (default: HEAD)")
    .option("--run <run>", "map what this run started from")
    .option("--path <path>", "open this folder, or outline this file")
    .option("--symbol <name>", "find where this is defined")
    .action(lazily(async () => (await import("../verbs/map")).map));

  const docs = program.command("docs").description("Keep the project's knowledge documents.");
  verb(docs, "list", "List the documents, with their owners, versions and statuses.").action(
    lazily(async () => (await import("../verbs/docs")).list),
  );
  verb(docs, "show <name>", "Print a document's current version.")
    .option("--at <version>", "print this version instead", version)
    .action(lazily(async () => (await import("../verbs/docs")).show));
  verb(docs, "save <file>", "Save a Markdown or text file as a document's next version.")
    .option("--name <name>", "the document (default: from the file's name)")
    .option("--title <title>", "its title (default: its first heading)")
    .option("--owner <owner>", "who answers for it (default: as before, or you)")
    .addOption(
      new Option("--status <status>", "default: as before, or current").choices(["draft", "current", "superseded"]),
    )
    .action(lazily(async () => (await import("../verbs/docs")).save));
  verb(docs, "supersede <name>", "Stop serving a document, and keep its history.")
    .option("--by <name>", "the document that takes its place")
    .action(lazily(async () => (await import("../verbs/docs")).supersede));
  verb(docs, "remove <name>", "Delete a document with all its versions.").action(
    lazily(async () => (await import("../verbs/docs")).remove),
  );

  const skills = program.command("skills").description("Keep the project's skills.");
  verb(skills, "list", "List the project's skills.").action(lazily(async () => (await import("../verbs/skills")).list));
  verb(skills, "show <name>", "Print a skill's SKILL.md.")
    .option("--at <version>", "print this version instead of the newest", version)
    .action(lazily(async () => (await import("../verbs/skills")).show));
  verb(skills, "add <path>", "Save a skill's folder, or a SKILL.md alone, as the skill's next version.").action(
    lazily(async () => (await import("../verbs/skills")).add),
  );
  verb(skills, "remove <name>", "Delete a skill with all its versions.").action(
    lazily(async () => (await import("../verbs/skills")).remove),
  );
}
