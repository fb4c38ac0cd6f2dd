import { JSON_FORMAT, readTable, valueAt } from "@/server/base/tables";
import { resolve } from "@/server/base/text-tree";
import { commandsOf, type Command } from "./judges/commands";
import { PACKAGE_MANAGERS, scriptCall } from "./judges/package-scripts";

const MAX_DEPTH = 8;
const CHECKS_NOTHING = /^(cd|set|export|source|\.|mkdir|rm|cp|mv|touch|tee|cat|echo|printf|true|exit|trap)$/;
const RUNS_TESTS = /test|spec\b|\b(jest|mocha|tap|tape|ava|phpunit|prove|bats|tox|nox)\b/i;

type ReadText = (path: string) => Promise<string | undefined>;

/**
 * A failing test ends a check's script, so whatever follows the runner never runs. Returns the first such command,
 * looking into package scripts and shell scripts. When no command looks like a runner, any second one counts.
 */
export async function commandAfterRunner(script: string, read: ReadText): Promise<string | undefined> {
  const lines = (await flatten(script, "", read, 0)).map((words) => words.join(" "));
  return lines[
    Math.max(
      0,
      lines.findIndex((line) => RUNS_TESTS.test(line)),
    ) + 1
  ];
}

async function flatten(script: string, folder: string, read: ReadText, depth: number): Promise<string[][]> {
  const flat: string[][] = [];
  for (const command of commandsOf(script, { folder, observed: false })) {
    const [name] = command.words;
    if (name === undefined || CHECKS_NOTHING.test(name)) continue;
    const inner = depth < MAX_DEPTH ? await innerScript(command, read) : undefined;
    flat.push(...(inner ? await flatten(inner.script, inner.folder, read, depth + 1) : [command.words]));
  }
  return flat;
}

async function innerScript(
  { words, folder }: Command,
  read: ReadText,
): Promise<{ script: string; folder: string } | undefined> {
  const [name = "", ...args] = words;
  if (PACKAGE_MANAGERS.test(name)) {
    const call = scriptCall(name, args, folder);
    const manifest = call.everyPackage
      ? undefined
      : readTable(JSON_FORMAT, await read(resolve(call.folder, "package.json")));
    const scripts = call.names
      .flatMap((each) => [each, `post${each}`])
      .flatMap((each) => valueAt(manifest, ["scripts", each]) ?? []);
    return scripts.length > 0 ? { script: scripts.join("\n"), folder: call.folder } : undefined;
  }
  const file = /^(ba)?sh$/.test(name) ? args.find((word) => !word.startsWith("-")) : name;
  const script = file?.endsWith(".sh") && !file.startsWith("/") ? await read(resolve(folder, file)) : undefined;
  return script === undefined ? undefined : { script, folder };
}
