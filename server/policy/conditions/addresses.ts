import { quote } from "@/server/contract/findings";

const ADDRESS = /^[\w.+'=#&/-]+@((?:[a-z\d-]+\.)*[a-z\d-]+)\.?$/i;
/** One recipient: everything up to a comma or semicolon that is not in quotes. */
const RECIPIENT = /(?:"[^"]*"|[^,;])+/g;
const NAMED = /^("[^"\\\p{Cc}]*"\s*|[^"<>():\\\p{Cc}]*)<([^<>]*)>$/u;
const MAX_LENGTH = 65_536;

/**
 * The domain of every address in a string or in lists of them, in lower case. Mail servers differ on comments, routes
 * and quoted names, so whatever is not plainly an address is an error.
 */
export function domainsOf(recipients: unknown): string[] {
  if (recipients === null) return [];
  if (Array.isArray(recipients)) return recipients.flatMap(domainsOf);
  if (typeof recipients !== "string") throw new Error("domains() takes addresses as text, or a list of them");
  if (recipients.length > MAX_LENGTH) throw new Error(`domains() reads at most ${MAX_LENGTH} characters`);
  return (recipients.match(RECIPIENT) ?? []).flatMap((recipient) => addressesIn(recipient.trim())).map(domainOf);
}

function addressesIn(recipient: string): string[] {
  const [, name, address] = NAMED.exec(recipient) ?? [];
  if (name === undefined || address === undefined) return recipient.split(/\s+/).filter(Boolean);
  // A careless server would also send to an address in the name.
  return [...name.split(/["\s,;]+/).filter((word) => word.includes("@")), address.trim()];
}

function domainOf(address: string): string {
  const domain = ADDRESS.exec(address)?.[1];
  if (domain === undefined) throw new Error(`${quote(address)} is not a plain address such as name@example.com`);
  return domain.toLowerCase();
}

/** The host that an HTTP client would reach, without its port. */
export function hostOfUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  // Clients disagree on where the host of such a URL ends.
  const isPlain = url && /^https?:\/\//i.test(text) && !/[\\\s]/.test(text) && !url.username && !url.password;
  if (!isPlain) throw new Error(`${quote(text)} is not a plain http or https URL`);
  return url.hostname.replace(/\.$/, "");
}

/** Whether a host is the domain, or lies below it. */
export function isUnder(host: string, domain: string): boolean {
  return `.${host.toLowerCase().replace(/\.$/, "")}`.endsWith(`.${domain.toLowerCase()}`);
}
