import { execFile } from "node:child_process";
import { isIPv4, isIPv6 } from "node:net";
import { unescape } from "node:querystring";
import { listsHostOf, withoutBrackets } from "@/server/outbound/host-rules";
import { outside, type Way } from "@/server/outbound/way";
import { askGit, GitError, type GitContext } from "../git/command";

const SSH_PORT = "22";
const CONFIG_TIMEOUT_MS = 10_000;
const HOST = String.raw`(\w[\w.-]*|\[[\da-fA-F:.]+\])`;
// Git takes a bracket anywhere after an "@" for the host, so no other part may hold one.
const SSH_URL = new RegExp(String.raw`^ssh://(?:[^/[\]]*@)?${HOST}(?::(\d{1,5}))?/[^[]*$`);
const SCP_LIKE = new RegExp(String.raw`^(?:[^/:[\]]*@)?${HOST}:[^[]*$`);

/** The variables that hold git's ssh to an address that was checked. A host that the operator lists needs none. */
export async function pinnedSsh(url: string, git: GitContext, way: Way): Promise<GitContext["env"]> {
  const [, alias, writtenPort] = (url.startsWith("ssh://") ? SSH_URL.exec(unescape(url)) : SCP_LIKE.exec(url)) ?? [];
  if (!alias) throw new GitError("fetch", "its host is not valid");
  if (listsHostOf(way.allowHosts, urlOf(alias, writtenPort ?? SSH_PORT))) return {};

  const command = await sshCommandOf(git);
  const config = await sshConfigOf(command, [...(writtenPort ? ["-p", writtenPort] : []), withoutBrackets(alias)], git);
  const host = config.get("hostname") ?? withoutBrackets(alias);
  const port = config.get("port") ?? writtenPort ?? SSH_PORT;
  const passage = await outside(way)(urlOf(host, port));
  if (passage.kind === "refused") throw new GitError("fetch", passage.reason);
  const addresses = passage.kind === "direct" ? passage.addresses : [];
  const address = addresses.find((each) => isIPv4(each)) ?? addresses[0];
  if (!address) throw new GitError("fetch", `${host} does not resolve here, and BELAY_ALLOW_HOSTS does not list it`);

  // The host's key is still looked up under its name.
  const keyName = config.get("hostkeyalias") ?? (port === SSH_PORT ? host : `[${host}]:${port}`);
  return { GIT_SSH_COMMAND: `${command} -o HostName=${quoted(address)} -o HostKeyAlias=${quoted(keyName)}` };
}

function urlOf(host: string, port: string): URL {
  // An ssh URL has no default port to drop.
  const text = `ssh://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  if (!URL.canParse(text)) throw new GitError("fetch", "its host is not valid");
  return new URL(text);
}

async function sshCommandOf(git: GitContext): Promise<string> {
  const { GIT_SSH_COMMAND, GIT_SSH } = git.env;
  return GIT_SSH_COMMAND || (await askGit(git, ["config", "core.sshCommand"])) || (GIT_SSH ? quoted(GIT_SSH) : "ssh");
}

/** What the operator's ssh settings make of the name. It connects to nothing, and is empty for a program without -G. */
function sshConfigOf(command: string, args: string[], { env, cwd }: GitContext): Promise<Map<string, string>> {
  const options = { env: env as NodeJS.ProcessEnv, cwd, timeout: CONFIG_TIMEOUT_MS };
  return new Promise((resolve) => {
    execFile("sh", ["-c", `${command} -G "$@"`, "ssh", ...args], options, (_, stdout) => {
      resolve(new Map([...stdout.matchAll(/^(\w+) (\S+)$/gm)].map(([, name = "", value = ""]) => [name, value])));
    }).stdin?.end();
  });
}

function quoted(word: string): string {
  return `'${word.replaceAll("'", String.raw`'\''`)}'`;
}
