import { AGENT_TOOL, type Args } from "@/server/contract/tools";
import type { Settings } from "@/server/machine/settings";
import { ruleOn } from "@/server/policy/rule";
import type { RunState } from "@/server/run/state";
import { withoutMount } from "@/server/workspace/files/resolve";
import { withoutFilled } from "./outside/from-base";
import { isOutside, validateCall } from "./registry";
import { ruledCall } from "./ruled-call";

/**
 * Why the gateway would refuse a reviewer's arguments, so that they hear it while they can still answer. It has no
 * workspace, so symbolic links and preconditions are left to the gateway, which rules again before the call runs.
 */
export async function faultInEdit(
  run: RunState,
  settings: Settings,
  name: string,
  edited: Args,
): Promise<string | undefined> {
  if (name === AGENT_TOOL)
    return "Only the agent can make this call, so it cannot be edited. Approve it as it is, or deny it.";
  const validated = await validateCall(run, settings, { name, args: withoutFilled(run, name, edited) });
  if (!validated.ok) return validated.error;
  const { tool } = validated;
  // A rule may read an argument that Belay filled.
  const args = isOutside(tool) ? edited : validated.args;
  const namesFile = !isOutside(tool) && tool.target === "path";
  const resolved = namesFile ? { ...args, path: withoutMount(String(args.path)) } : args;
  const { outcome, rule, reason } = ruleOn(run, ruledCall(run, settings, tool, resolved));
  return outcome === "deny" ? `The rule "${rule}" refuses these arguments.${reason ? ` ${reason}` : ""}` : undefined;
}
