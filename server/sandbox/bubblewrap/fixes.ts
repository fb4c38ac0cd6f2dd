import { isRoot } from "../user";

/** The narrowest change to the machine that lets bubblewrap past what it printed. */
export function fixFor(output: string, program: string): string {
  const asRoot = isRoot();
  if (/setting up uid map|RTM_NEWADDR/.test(output)) {
    const profile = `profile belay-bwrap ${program} flags=(unconfined) { userns, }`;
    const appArmor = `If AppArmor restricts user namespaces, as on Ubuntu 24.04, put "abi <abi/4.0>, ${profile}" in /etc/apparmor.d/belay-bwrap and run \`sudo apparmor_parser -r /etc/apparmor.d/belay-bwrap\`.`;
    return asRoot ? `Root lacks CAP_NET_ADMIN here, so run Belay as an ordinary user. ${appArmor}` : appArmor;
  }
  if (/Failed to make \/ slave/.test(output)) {
    return "The container's AppArmor profile forbids mounts: start it with `--security-opt apparmor=unconfined`.";
  }
  if (/setuid mode/.test(output)) {
    return `${program} is setuid, and then lacks options that Belay needs. Install a build that is not.`;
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
