import { rename } from "node:fs/promises";
import { join } from "node:path";

/** The folder of the sandbox's HOME in which an agent keeps its conversations. */
export const AGENT_STATE = ".agent-state";

/**
 * Saves it from the folder of a lease that has died. It stays out of the new HOME until the agent starts, because
 * set-up fills caches and must see nothing that an agent wrote.
 */
export async function inheritAgentState(from: string, to: string): Promise<void> {
  for (const kept of [join(from, AGENT_STATE), join(from, "home", AGENT_STATE)]) {
    // Most runs have none, and an agent that lacks it starts afresh.
    await rename(kept, join(to, AGENT_STATE)).catch(() => {});
  }
}
