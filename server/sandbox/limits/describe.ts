import { describeLimits } from "@/server/contract/limits";
import type { Settings } from "@/server/machine/settings";
import { chooseSandbox } from "../choice";
import { readCeilings } from "./ceilings";
import { delegatedCgroup } from "./cgroup";
import { walk } from "./disk-usage";
import { supervisorFolder } from "../driver";
import { BelayError } from "@/server/base/errors";

/** The ceilings, and how they are held on this machine. Undefined where they are not. */
export async function describeHolding({ env }: Settings): Promise<string | undefined> {
  const choice = chooseSandbox(env);
  if ("image" in choice) {
    const { memory, processes } = readCeilings(env);
    return `${describeLimits({ memory, processes }).join(", ")} for each sandbox, held by ${choice.kind}. Disk is not limited.`;
  }
  if (process.platform !== "linux") return undefined;
  await walk({ folders: [supervisorFolder()], scratch: {}, unlock: [] }, new AbortController().signal).catch(() => {
    throw new BelayError(
      "setup",
      "Disk use cannot be measured without GNU find. Install the system's findutils package.",
    );
  });
  const cgroup = delegatedCgroup(env);
  const kernel = cgroup
    ? `the cgroup ${cgroup} also caps memory and processes`
    : "with no BELAY_SANDBOX_CGROUP, a burst can pass them for a moment";
  return `${describeLimits(readCeilings(env)).join(", ")} for each sandbox. Watched from outside; ${kernel}.`;
}
