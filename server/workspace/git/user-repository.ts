import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { askGit, gitLine, type GitContext } from "./command";
import { withoutConfiguredHooks } from "./settings";

/** Variables that say where the user's settings are. The rest of `GIT_*` could point git at another repository. */
const KEPT_GIT_VARIABLES = /^GIT_(CONFIG_|AUTHOR_(NAME|EMAIL)|COMMITTER_(NAME|EMAIL)|SSH|SSL_|PROXY_|EXEC_PATH)/;

export interface UserRepository {
  context: GitContext;
  /** Holds the objects and branches. A linked work tree shares it with the main one. */
  commonDir: string;
  /** The work tree's top, or the folder of a bare repository. */
  top: string;
  bare: boolean;
}

/** Git with the user's own settings, but with no hook, monitor, prompt, network or optional write. */
export function userGit(gitDir: string, env: GitContext["env"] = {}): GitContext {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !name.startsWith("GIT_") || KEPT_GIT_VARIABLES.test(name),
  );
  return {
    config: ["core.hooksPath=/dev/null", "core.fsmonitor=", "gc.auto=0", "maintenance.auto=false"],
    env: {
      ...Object.fromEntries(inherited),
      // Naming the directory also lets git work on a repository that belongs to another user.
      GIT_DIR: gitDir,
      GIT_OPTIONAL_LOCKS: "0",
      GIT_NO_REPLACE_OBJECTS: "1",
      GIT_GRAFT_FILE: "/dev/null/none",
      GIT_NO_LAZY_FETCH: "1",
      GIT_ALLOW_PROTOCOL: "none",
      GIT_TERMINAL_PROMPT: "0",
      LC_ALL: "C",
      ...env,
    },
  };
}

/** The repository whose top is this folder, if any. Throws a `GitError` for one that git cannot read. */
export async function repositoryAt(top: string): Promise<UserRepository | undefined> {
  const dotGit = join(top, ".git");
  const isGitDir = (folder: string): boolean =>
    ["HEAD", "objects", "refs"].every((part) => existsSync(join(folder, part)));
  const isGitFile = existsSync(dotGit) && !existsSync(`${dotGit}/`);
  const bare = !isGitFile && !isGitDir(dotGit);
  if (bare && !isGitDir(top)) return undefined;
  const plain = bare ? userGit(top) : userGit(dotGit, { GIT_WORK_TREE: top });
  const context = await withoutConfiguredHooks({ ...plain, cwd: top });
  const commonDir = resolve(top, await gitLine(context, ["rev-parse", "--git-common-dir"]));
  return { context, commonDir, top, bare };
}

export async function resolveCommit(context: GitContext, ref: string): Promise<string | undefined> {
  if (ref.startsWith("-") || ref.includes("\0")) return undefined;
  const id = await askGit(context, ["rev-parse", "--verify", "--quiet", `${ref}^{commit}`]);
  return id && /^[0-9a-f]+$/.test(id) ? id : undefined;
}
