import { mkdtemp, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { codeOf } from "@/server/base/errors";
import { askGit, gitLine } from "../git/command";
import { hashNameOf, openObjects, type HashName, type Objects } from "../git/objects";
import { resolveCommit, type UserRepository } from "../git/user-repository";
import type { GitAccess } from "../transport/transport";
import { fetchRemote, listRemote, remoteOf, UnreachableRemote, type Remote, type RemoteRefs } from "./remote";

/** The last is git's word for "all of it". */
const DEPTHS = [32, 512, 8192, 2 ** 31 - 1];
const FULL_ID = /^([0-9a-f]{40}|[0-9a-f]{64})$/;

export async function openHistory(
  origin: UserRepository | Remote,
  scratch: string,
  access: GitAccess,
): Promise<History> {
  const folder = await mkdtemp(join(scratch, "history-"));
  if ("url" in origin) {
    const [anyId = ""] = (await listRemote(origin, openObjects(folder, "sha1").gitDir)).ids.values();
    return new History(folder, hashNameOf(anyId), undefined, origin);
  }
  const hash = (await askGit(origin.context, ["rev-parse", "--show-object-format"])) === "sha256" ? "sha256" : "sha1";
  const history = new History(folder, hash, origin, await remoteOf(origin, access));
  await history.markCuts();
  return history;
}

/**
 * A repository's commits, seen through a repository of Belay's own, where none of its config, grafts or replace refs
 * apply. What a shallow clone lacks is fetched beside it, so the clone is only ever read.
 */
export class History {
  readonly objects: Objects;
  readonly repository: UserRepository | undefined;
  readonly remote: Remote | undefined;
  readonly #fetched: Objects;
  /** Commits whose parents are not here. */
  #cuts = new Set<string>();
  #remoteRefs: Promise<RemoteRefs> | undefined;

  constructor(folder: string, hash: HashName, repository: UserRepository | undefined, remote: Remote | undefined) {
    this.repository = repository;
    this.remote = remote;
    this.#fetched = openObjects(join(folder, "fetched"), hash);
    const borrowed = [this.#fetched.gitDir, ...(repository ? [repository.commonDir] : [])];
    const objects = openObjects(
      join(folder, "view"),
      hash,
      borrowed.map((gitDir) => join(gitDir, "objects")),
    );
    this.objects = { ...objects, context: { ...objects.context, config: ["core.commitGraph=false"] } };
  }

  get isShallow(): boolean {
    return this.#cuts.size > 0;
  }

  /** The commit that the clone itself knows by this name. */
  async findHere(name: string): Promise<string | undefined> {
    if (!this.repository) return undefined;
    const { context } = this.repository;
    const own = await resolveCommit(context, name);
    return own ?? (this.remote && resolveCommit(context, `refs/remotes/${this.remote.name}/${name}`));
  }

  /** The commit that the remote knows by this name or id, which is then fetched. */
  async findThere(name: string): Promise<string | undefined> {
    if (!this.remote) return undefined;
    const { ids } = await this.remoteRefs();
    const prefix = `${this.remote.name}/`;
    const short = name.startsWith(prefix) ? name.slice(prefix.length) : name;
    const full = [`refs/heads/${short}`, `refs/tags/${name}`, `refs/${name}`, short].find((each) => ids.has(each));
    if (full === undefined && !FULL_ID.test(name)) return undefined;
    try {
      await this.#fetch([full ?? name], 1);
    } catch (error) {
      // The remote has just answered, so an id that it does not give out is one that it lacks.
      if (full === undefined && error instanceof UnreachableRemote) return undefined;
      throw error;
    }
    return resolveCommit(this.#fetched.context, "FETCH_HEAD");
  }

  /** Also follows a suffix such as `~1` past the end of a shallow clone. */
  async find(name: string, mayFetch: boolean): Promise<string | undefined> {
    const here = await this.findHere(name);
    if (here || !mayFetch) return here;
    const suffix = /(?<![~^\d])\d*((?:[~^]\d*)+)$/.exec(name.slice(1))?.[1] ?? "";
    const stem = name.slice(0, name.length - suffix.length);
    const start = (await this.findHere(stem)) ?? (await this.findThere(stem));
    if (!start) return undefined;
    const look = (): Promise<string | undefined> => resolveCommit(this.objects.context, start + suffix);
    await this.#deepenUntil([start], async () => (await look()) !== undefined);
    return look();
  }

  remoteRefs(): Promise<RemoteRefs> {
    if (!this.remote) return Promise.resolve({ ids: new Map(), defaultBranch: undefined });
    return (this.#remoteRefs ??= listRemote(this.remote, this.#fetched.gitDir));
  }

  /** As far as the commits that are here show it. */
  mergeBase(a: string, b: string): Promise<string | undefined> {
    return askGit(this.objects.context, ["merge-base", a, b]);
  }

  /** Fetches history until no missing commit could be a nearer merge base. */
  deepenToMergeBase(a: string, b: string): Promise<void> {
    return this.#deepenUntil([a, b], async () => {
      const found = await this.mergeBase(a, b);
      if (found === undefined) return false;
      return found === a || found === b || (await this.#cutsBehind([a, b, `^${found}`])).length === 0;
    });
  }

  /** A partial clone has the commit, and perhaps not its files. */
  async completeFiles(commit: string): Promise<void> {
    const listAll = ["rev-list", "--quiet", "--objects", `${commit}^{tree}`];
    if (this.remote && (await askGit(this.objects.context, listAll)) === undefined) await this.#fetch([commit], 1);
  }

  /** Tells git where history ends: at the ends of the clone and of what was fetched, unless the other goes on there. */
  async markCuts(): Promise<void> {
    const { context, gitDir } = this.objects;
    const lists = [this.#fetched.gitDir, ...(this.repository ? [this.repository.commonDir] : [])].map(shallowOf);
    const cuts = new Set<string>();
    for (const id of new Set((await Promise.all(lists)).flat())) {
      const header = (await askGit(context, ["cat-file", "commit", id]))?.split("\n\n")[0] ?? "";
      const parents = [...header.matchAll(/^parent (\w+)$/gm)].map(([, parent]) => `${parent}\n`).join("");
      if (parents && /missing/.test(await gitLine(context, ["cat-file", "--batch-check"], parents))) cuts.add(id);
    }
    this.#cuts = cuts;
    await writeFile(join(gitDir, "shallow"), [...cuts].map((id) => `${id}\n`).join(""));
  }

  async #deepenUntil(tips: string[], isEnough: () => Promise<boolean>): Promise<void> {
    for (const depth of DEPTHS) {
      if (!this.remote || !this.isShallow || (await isEnough())) return;
      const cuts = await this.#cutsBehind(tips);
      if (cuts.length === 0) return;
      // Some servers give out branches only.
      await this.#fetch(cuts, depth).catch(() => this.#fetch(["+refs/heads/*:refs/all/*"], depth));
    }
  }

  async #cutsBehind(range: string[]): Promise<string[]> {
    const roots = await gitLine(this.objects.context, ["rev-list", "--max-parents=0", ...range]);
    return roots.split("\n").filter((id) => this.#cuts.has(id));
  }

  async #fetch(wanted: string[], depth: number): Promise<void> {
    if (this.remote) await fetchRemote(this.remote, this.#fetched.gitDir, wanted, depth);
    await this.markCuts();
  }
}

async function shallowOf(gitDir: string): Promise<string[]> {
  const text = await readFile(join(gitDir, "shallow"), "latin1").catch((error: unknown) => {
    if (codeOf(error) !== "ENOENT") throw error;
    return "";
  });
  return text.split("\n").filter((id) => FULL_ID.test(id));
}
