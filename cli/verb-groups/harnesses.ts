import type { Command } from "commander";
import { lazily } from "../lazily";
import { inProject } from "../project-option";

const verbs = (): Promise<typeof import("../verbs/harnesses")> => import("../verbs/harnesses");

/** Not under `harness`, whose one argument is the name of a contract, and may be any word. */
export function addHarnessVerbs(program: Command): void {
  const harnesses = program.command("harnesses").description("Keep the versions of the project's harness.");
  const verb = (usage: string, description: string): Command =>
    inProject(
      harnesses
        .command(usage, { isDefault: usage === "list" })
        .description(description)
        .option("--json", "print JSON"),
    );
  const saving = (command: Command): Command =>
    command
      .option("-m, --message <text>", "what changed, and why")
      .option("--based-on <version>", "the version that this changes")
      .option("--draft", "leave the current version as it is");

  verb("list", "List the versions, newest first.").action(lazily(async () => (await verbs()).list));
  verb("show [version] [path]", "List a version's files, or print one of them.").action(
    lazily(async () => (await verbs()).show),
  );
  verb("diff [from] [to]", "Print the patch between two versions. With one or none, from its parent.").action(
    lazily(async () => (await verbs()).diff),
  );
  verb("export <folder> [version]", "Write a version's files into an empty folder.").action(
    lazily(async () => (await verbs()).exportTo),
  );
  verb("check <folder>", "Say what is wrong with a harness folder. It stores nothing.").action(
    lazily(async () => (await verbs()).check),
  );
  saving(verb("import <folder>", "Save a folder's files as the next version.")).action(
    lazily(async () => (await verbs()).importFrom),
  );
  saving(verb("without <component...>", "Save a version that lacks these components.")).action(
    lazily(async () => (await verbs()).without),
  );
  verb("activate <version>", "Make a version the current one.")
    .option("--reason <text>", "kept in the history")
    .action(lazily(async () => (await verbs()).activate));
  verb("rollback [version]", "Go back to a version: by default, the one that was current before.")
    .option("--reason <text>", "kept in the history")
    .action(lazily(async () => (await verbs()).rollback));
}
