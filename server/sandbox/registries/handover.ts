import { isAbsolute, join, resolve } from "node:path";
import { unescape } from "node:querystring";
import { rootCertificates } from "node:tls";
import { authorityOf } from "@/server/outbound/host-rules";
import { isFile, isFolder, textOf } from "../paths";
import { tokensIn, withoutTokens } from "./address-tokens";
import { type Credential, credentialIn, type Ecosystem, type Login } from "./logins";

const WEB_URL = /https?:\/\/(?:[^\s/]*@)?[^\s,|"']+/gi;
const CERTIFICATE = /-----BEGIN ((?:TRUSTED )?CERTIFICATE)-----[^-]+-----END \1-----/g;
const SYSTEM_BUNDLES = ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"];

export const CERTIFICATE_VARIABLES = [
  "SSL_CERT_FILE",
  "NODE_EXTRA_CA_CERTS",
  "REQUESTS_CA_BUNDLE",
  "CURL_CA_BUNDLE",
  "PIP_CERT",
  "GIT_SSL_CAINFO",
  "CARGO_HTTP_CAINFO",
];

/** The operator's settings that one session gets. Files live outside its HOME and workspace, and end with it. */
export class Handover {
  readonly env: Record<string, string> = {};
  /** Contents by path. */
  readonly files = new Map<string, string>();
  /** Host folders to mount read-only. */
  readonly folders: string[] = [];
  /** The operator's registries, as `host:port`. */
  readonly hosts = new Set<string>();
  /** For the proxy alone. */
  logins: Login[] = [];
  /** Hosts whose certificate the operator has told a tool not to check, as `host` or `host:port`. */
  readonly unverifiedHosts = new Set<string>();
  readonly #certificates = new Set<string>();
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  addFile(name: string, content: string): string {
    const path = join(this.#folder, name);
    this.files.set(path, content);
    return path;
  }

  /** Notes the registries in a setting, and returns it without their logins and tokens. */
  addUrls(setting: string, ecosystem: Ecosystem): string {
    return setting.replace(WEB_URL, (text) => {
      const url = URL.parse(text);
      if (!url) return "";
      this.hosts.add(authorityOf(url));
      this.addLogin(text, ecosystem, credentialIn(url));
      return withoutTokens(text.replace(/\/\/[^/]*@/, "//"), tokensIn(url));
    });
  }

  /** As `addUrls`, for a setting that may also name folders of packages. */
  addSources(setting: string, ecosystem: Ecosystem): string {
    const paths = setting.split(/[\s,]+/).map((source) => source.replace(/^file:\/\//, ""));
    this.folders.push(...paths.filter((path) => isAbsolute(path) && isFolder(path)).map((path) => resolve(path)));
    return this.addUrls(setting, ecosystem);
  }

  addLogin(address: string | undefined, ecosystem: Ecosystem, credential: Credential | undefined): void {
    const real = URL.parse(address ?? "");
    const tokens = real ? tokensIn(real) : [];
    if (!real || (!credential && tokens.length === 0)) return;
    this.logins.push({
      authorization: credential?.authorization,
      secrets: [...(credential?.secrets ?? []), ...tokens, ...tokens.map((token) => unescape(token))],
      ecosystem,
      registry: new URL(withoutTokens(real.href, tokens)),
      real,
    });
  }

  /** Forgets the registries that the session may not reach, with their logins. */
  keepRegistries(isOpen: (host: string) => boolean): void {
    for (const host of this.hosts) if (!isOpen(host)) this.hosts.delete(host);
    this.logins = this.logins.filter(({ registry }) => isOpen(authorityOf(registry)));
  }

  /** Points a variable at the certificates in a text. A private key in the same text stays behind. */
  addCertificates(variable: string, text: string): void {
    const certificates = text.match(CERTIFICATE);
    if (!certificates) return;
    for (const certificate of certificates) this.#certificates.add(certificate);
    const content = `${certificates.join("\n")}\n`;
    const same = [...this.files].find(([, other]) => other === content)?.[0];
    this.env[variable] = same ?? this.addFile(`${variable.toLowerCase()}.pem`, content);
  }

  /** The usual authorities, the system's and the operator's. */
  certificates(): string[] {
    const system = textOf(SYSTEM_BUNDLES.find(isFile)).match(CERTIFICATE) ?? rootCertificates;
    return [...new Set([...system, ...this.#certificates])];
  }

  /** Makes every tool trust one more authority. */
  trust(authority: string): void {
    const bundle = this.addFile("trusted.pem", [...this.certificates(), authority].join("\n"));
    for (const variable of CERTIFICATE_VARIABLES) this.env[variable] = bundle;
    if (this.env.npm_config_cafile) this.env.npm_config_cafile = bundle;
  }
}
