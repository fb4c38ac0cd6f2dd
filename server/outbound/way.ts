import type { Settings } from "@/server/machine/settings";
import { hostRules, parseTarget, type Target } from "./host-rules";
import { type Route, routeTo } from "./route";

export interface Way extends Pick<Settings, "env" | "allowHosts"> {
  /** Takes the place of DNS. */
  resolve?: (host: string) => Promise<string[]>;
  /** Why a URL may not be visited, if it may not. Asked before its name is looked up, and again for each redirect. */
  forbids?: (url: URL) => string | undefined;
}

export type Passage = (Route | { kind: "socket"; path: string }) & { target: Target };
export type OpenPassage = Exclude<Passage, { kind: "refused" }>;

/** Decides how Belay gets to a URL's host, if it may. It is asked again for each redirect. */
export type Reach = (url: URL) => Promise<Passage>;

export function portOf({ port, protocol }: URL): number {
  return Number(port) || (protocol === "https:" ? 443 : protocol === "http:" ? 80 : 5432);
}

/** Any public host, and the private ones that the operator lists. */
export function outside({ allowHosts, env, resolve, forbids }: Way): Reach {
  const rules = hostRules({ hosts: allowHosts, anyPublicHost: true }, [], allowHosts);
  return async (url) => {
    const authority = `${url.hostname}:${portOf(url)}`;
    const target = parseTarget(authority);
    if (!target) return { kind: "refused", reason: "its host is not valid", target: { host: "", port: 0 } };
    const reason = forbids?.(url);
    if (reason !== undefined) return { kind: "refused", reason, target };
    // The operator's proxy carries only HTTP.
    const network = { rules, resolve, env: url.protocol.startsWith("http") ? env : {} };
    const route = await routeTo(target, url.protocol === "https:" ? "https" : "http", network);
    if (route.kind !== "refused") return { ...route, target };
    return { ...route, target, reason: `${authority} is not a public address, and BELAY_ALLOW_HOSTS does not list it` };
  };
}
