import ipaddr from "ipaddr.js";

export interface NetworkAccess {
  /** `host`, `host:port` or `*.domain`. */
  hosts: string[];
  /** Also the operator's package registries, with their settings (mirrors, certificates). For `setup`. */
  registries?: boolean;
  /** Also any public host. Only for a set-up that no agent has influenced. */
  anyPublicHost?: boolean;
  /** Where a person lists `hosts`, for a refusal to name. Default: the contract's workspace.network. */
  listedIn?: string;
}

/** A host as a URL spells it: lower case, IPv4 in four decimal parts, IPv6 in brackets. */
export interface Target {
  host: string;
  port: number;
}

interface Pattern {
  host: string;
  port: number | undefined;
}

export interface HostRules {
  /** Hosts that may be asked for. */
  listed: Pattern[];
  listedIn?: string;
  anyPublicHost: boolean;
  /** Hosts that the operator lets resolve to a private address. */
  trusted: Pattern[];
}

const MAX_HOST_LENGTH = 253;
const PRIVATE_RANGES = new Set([
  "unspecified",
  "loopback",
  "private",
  "linkLocal",
  "uniqueLocal",
  "carrierGradeNat",
  "broadcast",
  "multicast",
  "ipv4Mapped",
  "rfc6145",
  "6to4",
  "teredo",
  "deprecatedSiteLocal",
]);

export function allowsAnything({ hosts, registries, anyPublicHost }: NetworkAccess): boolean {
  return hosts.length > 0 || Boolean(registries || anyPublicHost);
}

export function hostRules(network: NetworkAccess, registryHosts: string[], allowHosts: string[]): HostRules {
  return {
    listed: parsePatterns([...network.hosts, ...registryHosts]),
    listedIn: network.listedIn,
    anyPublicHost: network.anyPublicHost ?? false,
    trusted: parsePatterns([...allowHosts, ...registryHosts]),
  };
}

/** Reads `host:port`. */
export function parseTarget(text: string): Target | undefined {
  const pattern = parsePattern(text);
  return pattern?.port && !pattern.host.includes("*") ? { host: pattern.host, port: pattern.port } : undefined;
}

export function authorityOf(url: URL): string {
  return `${url.hostname}:${url.port || (url.protocol === "https:" ? 443 : 80)}`;
}

export function matchesAny(patterns: Pattern[], { host, port }: Target): boolean {
  return patterns.some(
    (pattern) =>
      (pattern.port === undefined || pattern.port === port) &&
      (pattern.host.startsWith("*.") ? host.endsWith(pattern.host.slice(1)) : host === pattern.host),
  );
}

/** Whether one of `hosts` (`host`, `host:port` or `*.domain`) covers the URL. */
export function listsHostOf(hosts: string[], url: URL): boolean {
  const target = parseTarget(authorityOf(url));
  return target !== undefined && matchesAny(parsePatterns(hosts), target);
}

export function mayAskFor(rules: HostRules, target: Target): boolean {
  return rules.anyPublicHost || matchesAny(rules.listed, target);
}

/** Leave to reach any public host does not extend to the private ones that the operator trusts. */
export function mayBePrivate({ listed, trusted }: HostRules, target: Target): boolean {
  return matchesAny(listed, target) && matchesAny(trusted, target);
}

export function isPublicAddress(address: string): boolean {
  if (!ipaddr.isValid(address)) return false;
  const parsed = ipaddr.parse(address);
  const bytes = parsed.toByteArray();
  if (parsed.range() === "rfc6052") return bytes[5] === 0 && isPublicAddress(bytes.slice(12).join("."));
  const isIpv4Compatible = parsed.kind() === "ipv6" && bytes.slice(0, 12).every((byte) => byte === 0);
  return !isIpv4Compatible && !PRIVATE_RANGES.has(parsed.range());
}

export function isLoopbackName(host: string): boolean {
  return host === "localhost" || host === "[::1]" || /^127(\.\d+){3}$/.test(host);
}

/** The ports of the host's loopback that the rules name and allow. */
export function loopbackTargets(rules: HostRules): Target[] {
  return [...rules.listed, ...rules.trusted]
    .flatMap(({ host, port }) => (port && isLoopbackName(host) ? { host, port } : []))
    .filter((target) => mayBePrivate(rules, target));
}

export function withoutBrackets(host: string): string {
  return host.replace(/^\[|\]$/g, "");
}

function parsePatterns(texts: string[]): Pattern[] {
  return texts.flatMap((text) => parsePattern(text) ?? []);
}

function parsePattern(text: string): Pattern | undefined {
  const bracketed = ipaddr.IPv6.isValid(text) ? `[${text}]` : text;
  const [, wildcard = "", name, port] =
    /^(\*\.)?(\[[\da-f:.]+\]|[^\s:/\\@?#*[\]]+)(?::(\d{1,5}))?$/i.exec(bracketed) ?? [];
  const host = name && URL.parse(`http://${name}`)?.hostname.replace(/\.$/, "");
  if (!host || host.length > MAX_HOST_LENGTH || !/^(\[.*\]|[\w-]+(\.[\w-]+)*)$/.test(host)) return undefined;
  return Number(port) > 65_535 ? undefined : { host: wildcard + host, port: port ? Number(port) : undefined };
}
