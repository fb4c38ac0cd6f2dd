import { isAbsolute, resolve } from "node:path";
import type { Roots } from "@/server/workspace/roots";
import type { HiddenSource } from "./hidden";

const REPLAY_PREFIX = "replay/";

/** Refuses, before any is read, the hidden files and replay files that the caller may not name. */
export async function requireInputsIn(
  roots: Roots,
  inputs: { directory: string | undefined; hidden: HiddenSource[]; models: (string | undefined)[] },
): Promise<void> {
  const { directory, hidden, models } = inputs;
  if (directory !== undefined) await roots.requirePath(directory, "The contract's folder");
  for (const { source } of hidden) await roots.requirePath(source, "The hidden source");
  for (const id of models) {
    const file = id?.startsWith(REPLAY_PREFIX) ? id.slice(REPLAY_PREFIX.length) : undefined;
    // A relative one with no folder to start from is refused where it is read.
    if (file === undefined || (directory === undefined && !isAbsolute(file))) continue;
    await roots.requirePath(resolve(directory ?? "/", file), "The replay file");
  }
}
