import { boundText } from "@/server/base/bounded-text";
import { editOf, type OpenCall } from "@/server/run/state";
import { runBuiltIn } from "../built-in";
import type { Cleared } from "../screen";
import type { Gateway, Tool } from "../tool";

const ARGUMENT_BYTES = 16_000;

/**
 * A cleared call for a tool of the agent's own. It is handed back at once, because the engine must stay free for the
 * model requests and further calls that the tool may wait for.
 */
export async function grantOwnCall(
  gateway: Gateway,
  call: OpenCall,
  cleared: Cleared<Tool>,
): ReturnType<typeof runBuiltIn> {
  const { recorder } = gateway;
  const { tool, args, decision } = cleared;
  // The protocol can only say yes or no, so a reviewer's arguments are Belay's to run.
  if (editOf(recorder.run, call) || call.started) return runBuiltIn(gateway, call, cleared);
  if (gateway.hasAgent?.()) {
    recorder.record({ type: "call.started", callId: call.id, tool: tool.name, decision });
    const writes = tool.risk === "read" ? undefined : decision.path;
    recorder.record({ type: "call.granted", callId: call.id, writes });
    return {};
  }
  // A change to a file is the same whoever makes it. A command may depend on the state of the agent's shell.
  if (tool.preview) return runBuiltIn(gateway, call, cleared);
  const again = call.approvalId ? "It is approved: make exactly this call again, and it passes once" : "Make it again";
  const output = `It has not run, because the process that asked for it had ended. ${again}: ${boundText(JSON.stringify(args), ARGUMENT_BYTES)}`;
  return { outcome: { status: "interrupted", output } };
}
