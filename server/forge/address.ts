import { BelayError } from "@/server/base/errors";
import { FORGE_TITLES, type ForgeKind } from "@/server/project/forges";

const SEGMENT = /^(?!\.+$)[\w.-]+$/;

export interface Address {
  /** The forge's own, with no slash at its end. */
  url: string;
  repository: string;
}

/** Splits the address of a repository's page, or its https clone address. `forgeUrl` is for a GitLab under a path. */
export function readAddress(kind: ForgeKind, written: string, forgeUrl?: string): Address {
  const page = webAddress(written, "url");
  const root = forgeUrl === undefined ? undefined : trimmed(webAddress(forgeUrl, "forgeUrl"));
  const whole = trimmed(page)
    .replace(/\/-\/.*/, "")
    .replace(/\.git$/, "");
  if (root !== undefined && !whole.startsWith(`${root}/`)) throw refusal(`url: must start with ${root}/.`);
  const segments = whole.slice((root ?? page.origin).length + 1).split("/");
  // Only GitLab has groups within groups, and only Gitea is taken to lie under a path without being told.
  const names = kind === "gitea" && root === undefined ? segments.slice(-2) : segments;
  if (names.length < 2 || (kind !== "gitlab" && names.length > 2) || !names.every((name) => SEGMENT.test(name))) {
    throw refusal(
      `url: must be the address of a repository on ${FORGE_TITLES[kind]}, such as ${page.origin}/owner/name.`,
    );
  }
  const repository = names.join("/");
  return { url: whole.slice(0, -repository.length - 1), repository };
}

/** Whether a git URL is this repository's. Forges ignore letter case in names. */
export function isAddressOf({ url, repository }: Address, source: string): boolean {
  const parsed = URL.parse(source);
  // Git and this parser could disagree on the host of an address with odd characters.
  if (!/^https?:\/\/[\w.:/[\]~%-]+$/.test(source) || !parsed) return false;
  return (
    trimmed(parsed)
      .replace(/\.git$/, "")
      .toLowerCase() === `${url}/${repository}`.toLowerCase()
  );
}

function webAddress(written: string, field: string): URL {
  const parsed = URL.parse(written.trim());
  if (!parsed || !["http:", "https:"].includes(parsed.protocol)) {
    throw refusal(`${field}: must be an address that starts with https://, as in a browser.`);
  }
  if (parsed.username || parsed.password)
    throw refusal(`${field}: must hold no user or password. The token is given apart.`);
  return parsed;
}

function trimmed({ origin, pathname }: URL): string {
  return origin + pathname.replace(/\/+$/, "");
}

function refusal(message: string): BelayError {
  return new BelayError("bad_input", message);
}
