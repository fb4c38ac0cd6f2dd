import type { Settings } from "@/server/machine/settings";
import { ForgeError } from "@/server/forge/errors";
import type { Forge } from "@/server/forge/forge";
import { GitError, gitLine } from "@/server/workspace/git/command";
import { checkedId, hashNameOf, openObjects, type Objects } from "@/server/workspace/git/objects";
import { ANYWHERE } from "@/server/workspace/roots";
import type { GitSetting } from "@/server/workspace/git/settings";
import { withRemoteGit } from "@/server/workspace/transport/transport";

/** How far back a target is read for a merge whose answer was lost, and for reverts. */
export const HISTORY_DEPTH = 500;
/** Git does not pass a Retry-After header on. */
const RATE_LIMIT_MS = 60_000;
const FETCH = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc"];
const LASTING =
  /error: 40[0-7]|HTTP 40[0-7]|HTTP 413|Authentication failed|could not read Username|not found|remote:|rejected|not allowed|BELAY_ALLOW_HOSTS|mismatched algorithms/i;
const PASSING = /(error:|HTTP) (429|408|5\d\d)/;

export interface PastCommit {
  commit: string;
  author: string;
  message: string;
}

/** A forge's repository, reached by git with the connection's token. The token is in git's environment alone. */
export class Remote {
  readonly #url: string;

  constructor(
    private readonly settings: Settings,
    private readonly forge: Forge,
    /** An empty folder of its own. */
    private readonly folder: string,
  ) {
    this.#url = forge.remote().url;
  }

  /** The commit of each of these branches that exists. */
  async heads(...branches: string[]): Promise<Map<string, string>> {
    const refs = branches.map((branch) => `refs/heads/${branch}`);
    const listing = await this.#git(openObjects(`${this.folder}/refs`, "sha1"), [
      "ls-remote",
      "--",
      this.#url,
      ...refs,
    ]);
    return new Map(
      [...listing.matchAll(/^([\da-f]+)\trefs\/heads\/(.+)$/gm)].map(([, id = "", name = ""]) => [name, id]),
    );
  }

  /** Fetches the branch's last `depth` commits, and gives its head. */
  async fetch(objects: Objects, branch: string, depth: number): Promise<string> {
    await this.#git(objects, [...FETCH, `--depth=${depth}`, "--", this.#url, `refs/heads/${branch}`]);
    return gitLine(objects.context, ["rev-parse", "FETCH_HEAD"]);
  }

  async fetchCommit(objects: Objects, commit: string): Promise<void> {
    await this.#git(objects, [...FETCH, "--depth=1", "--", this.#url, checkedId(commit)]);
  }

  /** Compare-and-swap: false when the branch is not at `from`, which is undefined for one that must not exist. */
  async push(
    objects: Objects,
    branch: string,
    { from, to }: { from: string | undefined; to: string },
  ): Promise<boolean> {
    const ref = `refs/heads/${branch}`;
    const lease = `--force-with-lease=${ref}:${from === undefined ? "" : checkedId(from)}`;
    try {
      await this.#git(objects, ["push", "--quiet", "--no-verify", lease, "--", this.#url, `${checkedId(to)}:${ref}`]);
      return true;
    } catch (error) {
      if (!(error instanceof ForgeError) || error.retry) throw error;
      // A lost race is worded differently by the client and by each server.
      const head = (await this.heads(branch)).get(branch);
      if (head === from) throw error;
      return head === to;
    }
  }

  /** The branch's latest commits, newest first. Where the server allows, they come without their files. */
  async history(branch: string, head: string): Promise<PastCommit[]> {
    const objects = openObjects(`${this.folder}/history`, hashNameOf(head));
    const fetch = [...FETCH, `--depth=${HISTORY_DEPTH}`, "--filter=tree:0", "forge", `refs/heads/${branch}`];
    await this.#git(objects, fetch, [["remote.forge.url", this.#url]]);
    const log = await gitLine(objects.context, ["rev-list", "--format=%an%n%B%x00", "FETCH_HEAD"]);
    return [...log.matchAll(/(?:^|\0\n)commit ([\da-f]+)\n(.*)\n([^\0]*)/g)].map(
      ([, commit = "", author = "", message = ""]) => ({ commit, author, message }),
    );
  }

  async #git({ gitDir }: Objects, args: string[], settings: GitSetting[] = []): Promise<string> {
    const { login } = this.forge.remote();
    const access = { way: this.settings, roots: ANYWHERE, login };
    try {
      return await withRemoteGit({ url: this.#url, gitDir, access, settings }, (context) => gitLine(context, args));
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      const reason = error.reason.replaceAll(login.token, "[secret]").replace(/\.$/, "");
      const retry = PASSING.test(reason) || !LASTING.test(reason);
      const retryAfterMs = /(error:|HTTP) 429/.test(reason) ? RATE_LIMIT_MS : undefined;
      throw new ForgeError(`The forge did not take git ${args[0]} (${reason}).`, { retry, retryAfterMs });
    }
  }
}
