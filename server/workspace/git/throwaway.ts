import { lchownSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { CACHE_NAMES } from "../disk/ignore";
import type { Owner } from "../disk/open-folder";
import { rawBytes, type RawPath } from "../paths";
import { git, isolatedGit, type GitContext } from "./command";
import { borrowObjects, checkedId, emptyTree, formatConfig, writeCommit, writeTree, type Objects } from "./objects";

export const BELAY_IDENTITY = { name: "Belay", email: "belay@localhost" };

// The sandbox changes the files' owner, which must not make git take them for edited.
const CONFIG = `\tbare = false
\tcheckStat = minimal
\ttrustctime = false
[user]
\tname = ${BELAY_IDENTITY.name}
\temail = ${BELAY_IDENTITY.email}
[gc]
\tauto = 0
`;

/** The files hold the blobs' exact bytes, so any conversion would show as a change. */
const NO_CONVERSION = "* -text !eol -ident !filter !working-tree-encoding\n";

/**
 * Gives a folder that holds the tree's files a `.git` with one commit of them, and no other object.
 * Only for a folder in which no untrusted code has run yet.
 */
export async function addThrowawayGit(objects: Objects, tree: string, folder: string, owner?: Owner): Promise<void> {
  const gitDir = resolve(folder, ".git");
  for (const part of ["objects/pack", "refs/heads", "refs/tags", "info", "hooks"]) {
    mkdirSync(join(gitDir, part), { recursive: true });
  }
  writeFileSync(join(gitDir, "config"), formatConfig(objects.hash) + CONFIG);
  writeFileSync(join(gitDir, "HEAD"), "ref: refs/heads/main\n");
  writeFileSync(join(gitDir, "info/attributes"), NO_CONVERSION);
  writeFileSync(join(gitDir, "info/exclude"), excludeFile([]));

  const env = { GIT_WORK_TREE: resolve(folder), ...borrowObjects([join(objects.gitDir, "objects")]) };
  const context: GitContext = { ...isolatedGit(gitDir, env), cwd: folder };
  const own: Objects = { gitDir, hash: objects.hash, context };
  const signature = `${BELAY_IDENTITY.name} <${BELAY_IDENTITY.email}> ${Math.floor(Date.now() / 1000)} +0000`;
  const commit = writeCommit(
    own,
    `tree ${checkedId(tree)}\nauthor ${signature}\ncommitter ${signature}\n\nStart of the workspace\n`,
  );
  writeFileSync(join(gitDir, "refs/heads/main"), `${commit}\n`);
  if (tree === emptyTree(objects.hash).id) writeTree(own, Buffer.alloc(0));
  else {
    await git(
      context,
      ["pack-objects", "--quiet", "--revs", "--window=0", join(gitDir, "objects/pack/pack")],
      "HEAD\n",
    );
    await git(context, ["read-tree", "HEAD"]);
    await git(context, ["update-index", "-q", "--refresh"]);
  }

  if (!owner) return;
  for (const path of ["", ...readdirSync(gitDir, { recursive: true, encoding: "utf8" })]) {
    lchownSync(join(gitDir, path), owner.uid, owner.gid);
  }
}

/** The content of `.git/info/exclude` that makes git ignore what Belay ignores. */
export function excludeFile(setupFolders: RawPath[]): Buffer {
  const literal = (path: RawPath): string => path.replace(/[\\*?[ ]/g, "\\$&").replaceAll("\n", "?");
  return rawBytes([...CACHE_NAMES, ...setupFolders.map((path) => `/${literal(path)}/`), ""].join("\n"));
}
