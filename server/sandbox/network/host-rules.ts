import ipaddr from "ipaddr.js";
import { orNothing } from "../paths";
import type { NetworkAccess } from "../sandbox";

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
  const parse = (texts: string[]): Pattern[] => texts.flatMap((text) => parsePattern(text) ?? []);
  return {
    listed: parse([...network.hosts, ...registryHosts]),
    anyPublicHost: network.anyPublicHost ?? false,
    trusted: parse([...allowHosts, ...registryHosts]),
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

export function mayAskFor(rules: HostRules, target: Target): boolean {
  return rules.anyPublicHost || matchesAny(rules.listed, target);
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
    .filter((target) => mayAskFor(rules, target) && matchesAny(rules.trusted, target));
}

export function withoutBrackets(host: string): string {
  return host.replace(/^\[|\]$/g, "");
}

function parsePattern(text: string): Pattern | undefined {
  const bracketed = ipaddr.IPv6.isValid(text) ? `[${text}]` : text;
  const [, wildcard = "", name, port] =
    /^(\*\.)?(\[[\da-f:.]+\]|[^\s:/\\@?#*[\]]+)(?::(\d{1,5}))?$/i.exec(bracketed) ?? [];
  const host = name && orNothing(() => new URL(`http://${name}`).hostname.replace(/\.$/, ""));
  if (!host || host.length > MAX_HOST_LENGTH || !/^(\[.*\]|[\w-]+(\.[\w-]+)*)$/.test(host)) return undefined;
  return Number(port) > 65_535 ? undefined : { host: wildcard + host, port: port ? Number(port) : undefined };
}
