import { BelayError } from "@/server/base/errors";
import { secretsOf, urlsOf } from "@/server/contract/tool-reach";
import type { ToolDeclaration } from "@/server/contract/tools";
import { authorityOf, isLoopbackName, listsHostOf } from "@/server/outbound/host-rules";

const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"];

/** The registered tool whose rules a request of one's own to `hosts` would get round, and where it is. */
export function toolBehind(
  hosts: string[],
  registered: ToolDeclaration[],
  allowHosts: string[],
): { name: string; host: string } | undefined {
  for (const tool of registered) {
    // A public service that asks for a secret gives nothing more to a command, which never has one.
    const isOpen = (url: URL): boolean => secretsOf(tool).length === 0 || listsHostOf(allowHosts, url);
    const reached = urlsOf(tool)
      .map((url) => new URL(url))
      .find((url) => isOpen(url) && spellingsOf(url).some((each) => listsHostOf(hosts, each)));
    if (reached) return { name: tool.name, host: authorityOf(reached) };
  }
  return undefined;
}

/** `field` is where the contract lists the hosts that a sandbox may reach. */
export function refuseToolHosts(
  field: string,
  hosts: string[],
  registered: ToolDeclaration[],
  allowHosts: string[],
): void {
  const tool = toolBehind(hosts, registered, allowHosts);
  if (!tool) return;
  const problem = `${field} opens ${tool.host}, so a command could get round the rules of the project's tool "${tool.name}"`;
  throw new BelayError("bad_input", `${problem}. Use that tool, and list only other hosts or ports.`);
}

/** One service answers under either scheme, and under any name of the loopback. */
function spellingsOf({ hostname, port }: URL): URL[] {
  const names = isLoopbackName(hostname) ? [hostname, ...LOOPBACK_NAMES] : [hostname];
  const ports = ["", "80", "443"].includes(port) ? ["80", "443"] : [port];
  return names.flatMap((name) => ports.map((each) => new URL(`http://${name}:${each}`)));
}
