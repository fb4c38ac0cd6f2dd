import type { RunState } from "./state";

export const MCP_PATH = "/api/mcp";
/** Stands among a run's untrusted tools for whatever a remote agent reads elsewhere. */
export const UNSEEN_SOURCES = "remote agent";
export const MAX_OPEN_REMOTE_CALLS = 16;

/** Why a remote agent's next call would not be made. Its calls come as signals, so the fold has the last word. */
export function remoteRefusal(run: RunState): string | undefined {
  const { openCalls, contract } = run;
  if (run.finished || run.stop) return "The run has ended.";
  // It would change the files after the gateway has ruled on the claim.
  if (run.claimedDone || openCalls.some(({ name }) => name === "finish")) return "Your finish is being verified.";
  if (run.turn >= contract.budget.turns) return `The run may make ${contract.budget.turns} calls, and has.`;
  if (openCalls.length >= MAX_OPEN_REMOTE_CALLS) return `${MAX_OPEN_REMOTE_CALLS} calls are under way already.`;
  return undefined;
}

/** The entry that most MCP clients take in their settings. */
export function clientSettings(url: string, token: string): object {
  return { mcpServers: { belay: { type: "http", url, headers: { Authorization: `Bearer ${token}` } } } };
}
