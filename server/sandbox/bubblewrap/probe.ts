import { BelayError } from "@/server/base/errors";
import type { Sandbox } from "../sandbox";
import { StartFailure } from "../session";
import { trySandbox } from "../trial";

const EXPOSED = 42;

/** Runs one real command, which also proves that it cannot look into the process that reports its exit code. */
export async function probe(sandbox: Sandbox, program: string): Promise<void> {
  try {
    const exitCode = await trySandbox(sandbox, `if [ -e /proc/$PPID/fd/1 ]; then exit ${EXPOSED}; fi`, EXPOSED);
    if (exitCode === EXPOSED) {
      throw new BelayError("setup", "Commands could tamper with their supervisor. Run `sysctl fs.suid_dumpable=0`.");
    }
  } catch (error) {
    if (!(error instanceof StartFailure)) throw error;
    throw new BelayError("setup", `bubblewrap failed (${error.output}). ${fixFor(error.output, program)}`);
  }
}

function fixFor(output: string, program: string): string {
  const asRoot = process.getuid?.() === 0;
  if (/setting up uid map|RTM_NEWADDR/.test(output)) {
    const profile = `profile belay-bwrap ${program} flags=(unconfined) { userns, }`;
    const appArmor = `If AppArmor restricts user namespaces, as on Ubuntu 24.04, put "abi <abi/4.0>, ${profile}" in /etc/apparmor.d/belay-bwrap and run \`sudo apparmor_parser -r /etc/apparmor.d/belay-bwrap\`.`;
    return asRoot ? `Root lacks CAP_NET_ADMIN here, so run Belay as an ordinary user. ${appArmor}` : appArmor;
  }
  if (/Failed to make \/ slave/.test(output)) {
    return "The container's AppArmor profile forbids mounts: start it with `--security-opt apparmor=unconfined`.";
  }
  if (/mount proc/.test(output)) {
    return "The container masks parts of /proc: start it with `--security-opt systempaths=unconfined`.";
  }
  if (/namespace|pivot_root/.test(output)) {
    const user = asRoot ? " and run Belay as an ordinary user" : "";
    return `In a container, start it with \`--security-opt seccomp=unconfined\`${user}; elsewhere, allow user namespaces (sysctl user.max_user_namespaces, kernel.unprivileged_userns_clone).`;
  }
  return `Check that ${program} is bubblewrap 0.5 or later and that \`bwrap --unshare-all --ro-bind / / true\` works.`;
}
