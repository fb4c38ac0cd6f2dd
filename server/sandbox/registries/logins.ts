import { unescape } from "node:querystring";

export type Ecosystem = "npm" | "python" | "go" | "cargo";

export interface Credential {
  /** The value of the Authorization header. */
  authorization: string;
  /** The parts of it that must not come back in a reply. */
  secrets: string[];
}

/** The operator's credential for one registry. Only the proxy has it. */
export interface Login extends Pick<Credential, "secrets"> {
  /** None when the address alone holds the token. */
  authorization: string | undefined;
  ecosystem: Ecosystem;
  /** As the sandbox knows it. */
  registry: URL;
  /** With the tokens of its path and query. */
  real: URL;
}

const PYTHON_FILE = /\.(whl|zip|egg|tgz|tar\.(gz|bz2|xz|zst))(\.metadata)?$/;

/** What installers ask for, below a registry's path. An account's pages, such as npm's `-/npm/v1/tokens`, fit none. */
const DOWNLOADS: Record<Ecosystem, RegExp[]> = {
  npm: [
    /^(@[^/]+\/)?(?![_@]|-(\/|$))[^/]+(\/(\d[^/]*|latest)?)?$/,
    /^(?!-\/).+\.tgz$/,
    /^download\/@[^/]+(\/[^/]+){3}$/,
  ],
  python: [/^([a-z\d][\w.-]*\/?)?$/i, PYTHON_FILE],
  go: [/\/@v\/[^/]+$/, /\/@latest$/, /^sumdb\//],
  cargo: [/^config\.json$/, /^([12]|3\/[\w-]|[\w-]{2}\/[\w-]{2})\/[\w-]+$/, /\/download$/, /\.crate$/],
};

/** These keep their files beside the last part of the index's path. */
const FILES_BESIDE: Partial<Record<Ecosystem, { index: RegExp; file: RegExp }>> = {
  python: { index: /\/(\+?simple|[^/]+\.html?)\/$/, file: PYTHON_FILE },
  cargo: { index: /\/index\/$/, file: /\/download$|\.crate$/ },
};

export function bearer(token: string): Credential {
  return { authorization: `Bearer ${token}`, secrets: [token] };
}

/** With no password, the user name is the token. */
export function basic(username: string, password: string): Credential {
  const encoded = Buffer.from(`${username}:${password}`).toString("base64");
  const isNameSecret = password === "" || password === "x-oauth-basic";
  return { authorization: `Basic ${encoded}`, secrets: [encoded, isNameSecret ? username : password] };
}

export function credentialIn({ username, password }: URL): Credential | undefined {
  return username || password ? basic(unescape(username), unescape(password)) : undefined;
}

/** The login to add to a request, if it is a download from that login's registry. The longest path wins, then a header. */
export function loginFor(logins: Login[], method: string, url: URL): Login | undefined {
  const path = unescape(url.pathname);
  // A server may read any of these as another path or another method than the one that is checked here.
  const isAmbiguous = /(^|\/)[. ]+(\/|$)|\/\/|[\\;%?#]|[^ -~]/.test(path) || /_method/i.test(unescape(url.search));
  if ((method !== "GET" && method !== "HEAD") || isAmbiguous) return undefined;
  return logins
    .filter((login) => login.registry.origin === url.origin && isDownload(login, path))
    .toSorted((one, other) => rankOf(other) - rankOf(one))[0];
}

function rankOf({ registry, authorization }: Login): number {
  return 2 * registry.pathname.replace(/\/$/, "").length + (authorization ? 1 : 0);
}

function isDownload({ ecosystem, registry }: Login, path: string): boolean {
  const folder = unescape(registry.pathname).replace(/\/?$/, "/");
  const isBelow = path.startsWith(folder) || `${path}/` === folder;
  if (isBelow && DOWNLOADS[ecosystem].some((shape) => shape.test(path.slice(folder.length)))) return true;
  const beside = FILES_BESIDE[ecosystem];
  return beside !== undefined && path.startsWith(folder.replace(beside.index, "/")) && beside.file.test(path);
}
