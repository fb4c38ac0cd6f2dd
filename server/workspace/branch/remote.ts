import { resolve } from "node:path";
import { BelayError } from "@/server/base/errors";
import { parseGitUrl } from "../capture/git-url";
import { askGit, GitError, gitLine } from "../git/command";
import type { GitSetting } from "../git/settings";
import type { UserRepository } from "../git/user-repository";
import { withRemoteGit, type GitAccess } from "../transport/transport";

/** How a clone reaches its remote. A CI checkout keeps its credentials here. */
const TRANSPORT_SETTINGS = "^(http\\.|credential\\.|core\\.sshcommand$)";
/** The others can name a program, a file or a proxy, which only the operator's own command line may bring in. */
const HEADER_SETTINGS = "^http\\.(.*\\.)?extraheader$";

export interface Remote {
  /** What its branches are called in the clone, such as `origin`. */
  name: string;
  url: string;
  settings: GitSetting[];
  access: GitAccess;
}

export interface RemoteRefs {
  /** From a full name to its object. */
  ids: Map<string, string>;
  defaultBranch: string | undefined;
}

/** `origin`, or the only remote. */
export async function remoteOf({ context, top }: UserRepository, access: GitAccess): Promise<Remote | undefined> {
  const names = (await askGit(context, ["remote"]))?.split("\n").filter(Boolean) ?? [];
  const name = names.length === 1 ? names[0] : names.find((each) => each === "origin");
  const url = name && (await askGit(context, ["remote", "get-url", "--", name]));
  if (!name || !url) return undefined;
  const wanted = access.roots.confines ? HEADER_SETTINGS : TRANSPORT_SETTINGS;
  const listing = await askGit(context, ["config", "--local", "--includes", "-z", "--get-regexp", wanted]);
  const settings = (listing?.split("\0").filter(Boolean) ?? []).map((record): GitSetting => {
    const [setting = "", ...value] = record.split("\n");
    return [setting, value.length > 0 ? value.join("\n") : "true"];
  });
  return { name, url: /^[^/]*:/.test(url) ? url : resolve(top, url), settings, access };
}

export async function listRemote(remote: Remote, gitDir: string): Promise<RemoteRefs> {
  const listing = await askRemote(remote, gitDir, ["ls-remote", "--symref"], []);
  return {
    ids: new Map([...listing.matchAll(/^([0-9a-f]+)\t(.+)$/gm)].map(([, id = "", name = ""]) => [name, id])),
    defaultBranch: /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(listing)?.[1],
  };
}

/** Fetches commits, by id or by full name, into a repository of Belay's own. */
export async function fetchRemote(remote: Remote, gitDir: string, wanted: string[], depth: number): Promise<void> {
  await askRemote(
    remote,
    gitDir,
    ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", `--depth=${depth}`],
    wanted,
  );
}

export class UnreachableRemote extends BelayError {
  readonly reason: string;

  constructor(remote: Remote, error: GitError) {
    const secrets = parseGitUrl(remote.url)?.secrets ?? [];
    const reason = secrets.reduce((text, secret) => text.replaceAll(secret, "***"), error.reason);
    const shown = reason.replace(/\/\/[^/\s]*@/g, "//");
    const fix = "Fetch the branch and its base with their history yourself, or name a commit that is here with --base.";
    super("bad_input", `Cannot fetch from ${remote.name} (${shown}). ${fix}`);
    this.reason = shown;
  }
}

async function askRemote(remote: Remote, gitDir: string, command: string[], refs: string[]): Promise<string> {
  try {
    return await withRemoteGit({ ...remote, gitDir }, (context) =>
      gitLine(context, [...command, "--", remote.url, ...refs]),
    );
  } catch (error) {
    throw error instanceof GitError ? new UnreachableRemote(remote, error) : error;
  }
}
