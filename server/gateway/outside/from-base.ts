import { isUtf8 } from "node:buffer";
import type { Args } from "@/server/contract/tools";
import type { RunState } from "@/server/run/state";
import type { Gateway } from "../tool";
import type { Filled } from "./template";

const MAX_BYTES = 256 * 1024;

/** The arguments of the tool's `from_base`. Empty for a tool that has none. */
export async function argumentsFromBase(
  { recorder: { run }, store }: Gateway,
  name: string,
  given: unknown,
): Promise<Filled<Args>> {
  const filled: [string, string][] = [];
  let size = 0;
  for (const [argument, path] of Object.entries(filesOf(run, name))) {
    const refuse = (cause: string): Filled<Args> => ({
      ok: false,
      problem: `Belay fills "${argument}" from ${path}, ${cause}`,
    });
    const bytes = await store.readFile(run.base.tree, path);
    if (!bytes) return refuse("which the run did not start with. Finish, and say so.");
    if ((size += bytes.length) > MAX_BYTES)
      return refuse("and such files may hold 256 KiB together. Finish, and say so.");
    if (!isUtf8(bytes)) return refuse("which is not UTF-8 text. Finish, and say so.");
    const text = Buffer.from(bytes).toString();
    // A reviewer who edits another argument sends this one back as it was shown.
    if (((given as Args | null)?.[argument] ?? text) !== text)
      return refuse("so nobody can give another value. Leave it out.");
    filled.push([argument, text]);
  }
  return { ok: true, value: Object.fromEntries(filled) };
}

/** What the tool's own schema is about. */
export function withoutFilled(run: RunState, name: string, given: unknown): unknown {
  const filled = filesOf(run, name);
  const isArgs = typeof given === "object" && given !== null && !Array.isArray(given);
  if (!isArgs || Object.keys(filled).length === 0) return given;
  return Object.fromEntries(Object.entries(given).filter(([key]) => !Object.hasOwn(filled, key)));
}

function filesOf({ tools }: RunState, name: string): Record<string, string> {
  return tools.find((tool) => tool.name === name)?.behaviour.fromBase ?? {};
}
