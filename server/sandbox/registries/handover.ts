import { isAbsolute, join, resolve } from "node:path";
import { unescape } from "node:querystring";
import { authorityOf } from "@/server/outbound/host-rules";
import { isFolder, orNothing, textOf } from "../paths";
import type { NetworkAccess } from "../sandbox";

const WEB_URL = /https?:\/\/[^\s,|"']+/gi;
const CERTIFICATE = /-----BEGIN ((?:TRUSTED )?CERTIFICATE)-----[^-]+-----END \1-----/g;

/** The operator's settings that one session gets. Files live outside its HOME and workspace, and end with it. */
export class Handover {
  readonly env: Record<string, string> = {};
  /** Contents by path. */
  readonly files = new Map<string, string>();
  /** Host folders to mount read-only. */
  readonly folders: string[] = [];
  /** The operator's registries, as `host:port`. */
  readonly hosts = new Set<string>();
  readonly withRegistries: boolean;
  readonly withCredentials: boolean;
  readonly #folder: string;

  constructor(folder: string, network: NetworkAccess) {
    this.#folder = folder;
    this.withRegistries = Boolean(network.registries);
    this.withCredentials = Boolean(network.registries && network.anyPublicHost);
  }

  addFile(name: string, content: string): string {
    const path = join(this.#folder, name);
    this.files.set(path, content);
    return path;
  }

  /** Allows the hosts in a setting and returns it without logins. Those go into a netrc file, if they may be had. */
  addUrls(setting: string): string {
    return setting.replace(WEB_URL, (text) => {
      const url = orNothing(() => new URL(text));
      if (!url) return "";
      if (this.withRegistries) this.hosts.add(authorityOf(url));
      if (url.username && this.withCredentials) this.#addLogin(url);
      return text.replace(/\/\/[^/]*@/, "//");
    });
  }

  /** As `addUrls`, for a setting that may also name folders of packages. */
  addSources(setting: string): string {
    const paths = setting.split(/[\s,]+/).map((source) => source.replace(/^file:\/\//, ""));
    this.folders.push(...paths.filter((path) => isAbsolute(path) && isFolder(path)).map((path) => resolve(path)));
    return this.addUrls(setting);
  }

  /** Points a variable at the certificates in a file. A private key in the same file stays behind. */
  addCertificates(variable: string, path: string | undefined): void {
    const certificates = textOf(path).match(CERTIFICATE)?.join("\n");
    if (!certificates) return;
    const content = `${certificates}\n`;
    const same = [...this.files].find(([, other]) => other === content)?.[0];
    this.env[variable] = same ?? this.addFile(`${variable.toLowerCase()}.pem`, content);
  }

  #addLogin({ hostname, username, password }: URL): void {
    const word = (text: string): string => (/[\s"]/.test(text) || !text ? JSON.stringify(text) : text);
    const line = `machine ${hostname} login ${word(unescape(username))} password ${word(unescape(password))}\n`;
    this.env.NETRC = this.addFile("netrc", (this.files.get(this.env.NETRC ?? "") ?? "") + line);
  }
}
