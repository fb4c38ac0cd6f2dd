import type { ToolDeclaration } from "@/server/contract/tools";
import type { Settings } from "@/server/machine/settings";
import { authorityOf, isLoopbackName, listsHostOf, parseTarget } from "@/server/outbound/host-rules";
import type { RunState } from "@/server/run/state";

/** The URL's host as `name:port`, and whether the agent may fetch from it with no rule's leave. */
export function standingOf(run: RunState, settings: Settings, url: URL): { host: string; unlisted: boolean } {
  const { network } = run.contract.workspace;
  const listed =
    network.length > 0 ? listsHostOf(network, url) : listsHostOf(settings.allowHosts, url) && !servesTool(run, url);
  return { host: hostOf(url), unlisted: !listed };
}

/** A redirect may stay on its host, also to go from http to https, or lead to a listed one. */
export function mayRedirect(run: RunState, settings: Settings, from: URL, to: URL): boolean {
  const isUpgrade = to.protocol === "https:" && to.host === from.host && to.port === "" && !servesTool(run, to);
  return hostOf(to) === hostOf(from) || isUpgrade || !standingOf(run, settings, to).unlisted;
}

/** One spelling for each host, so that a final dot does not get past a rule. */
export function hostOf(url: URL): string {
  const target = parseTarget(authorityOf(url));
  return target ? `${target.host}:${target.port}` : authorityOf(url);
}

/** The operator allowed such a host for its tool. A plain GET there would go around the tool's rules. */
function servesTool({ pinnedTools }: RunState, url: URL): boolean {
  const placeOf = (each: URL): string => hostOf(each).replace(/^.*(?=:)/, (name) => (isLoopbackName(name) ? "" : name));
  return pinnedTools
    .flatMap(({ declaration }) => addressesOf(declaration))
    .flatMap((address) => URL.parse(address ?? "") ?? [])
    .some((own) => placeOf(own) === placeOf(url));
}

function addressesOf(tool: ToolDeclaration): (string | undefined)[] {
  const behaviours = [tool.behaviour, ...(tool.kind === "mcp" ? Object.values(tool.each) : [])];
  const steps = behaviours.flatMap((each) => [...each.preconditions, each.confirm, each.reconcile, each.dryRun]);
  const main = tool.kind === "http" ? tool.http : tool.transport;
  return ["url" in main ? main.url : undefined, ...steps.map((step) => step?.url)];
}
