import { resolve } from "@/server/base/text-tree";
import type { DeclaredCheck } from "@/server/contract/declared";
import type { Rung } from "@/server/contract/ladder";
import { pathMatcher } from "@/server/policy/paths";
import { guardedPaths, type Guard } from "./guard";
import { commandsOf } from "./judges/commands";

/** Programs that look at a file and take no orders from it. `diff` is not one: a side of it is what is expected. */
const READERS = /^(e?grep|fgrep|test|\[|cat|wc|head|tail|ls|echo|cd)$/;

/**
 * The edited test, settings or CI files that a check is about, as when it greps a workflow that the agent was asked to
 * change. They do not judge that check, so it sees them as delivered.
 */
export function subjectsOf(rung: Rung, guard: Guard): string[] {
  const patterns = rung.kind === "command" ? onlyRead(rung.check.run) : readBy(rung.check);
  return patterns.length === 0 ? [] : [...guardedPaths(guard), ...guard.newTests].filter(pathMatcher(patterns));
}

function readBy(check: DeclaredCheck): string[] {
  return check.kind === "file" || check.kind === "json" || check.kind === "markdown" ? [check.path] : [];
}

function onlyRead(script: string): string[] {
  const commands = commandsOf(script, { folder: "", observed: false });
  const isReader = ({ words: [name = "", ...args] }: (typeof commands)[number]): boolean =>
    READERS.test(name) && !(name.endsWith("grep") && args.some((word) => /^(-\w*f|--file)/.test(word)));
  // A substitution can turn a file into the expected value, as in `test "$(cat out)" = "$(cat expected)"`.
  if (!commands.every(isReader) || (script.match(/\$\(|`/g) ?? []).length > 1) return [];
  return commands.flatMap(({ words, folder }) =>
    words
      .slice(1)
      .filter((word) => /^[\w.]/.test(word))
      .map((word) => resolve(folder, word)),
  );
}
