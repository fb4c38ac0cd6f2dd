import { join } from "node:path";
import type { BlobStore } from "@/server/base/blobs";
import { BelayError } from "@/server/base/errors";
import type { Base } from "@/server/run/values";
import { findRepository } from "../capture/repository";
import { createBranch } from "../deliver";
import { askGit, git, streamGit } from "../git/command";
import { withoutPaths } from "../git/graft";
import { checkedId, hashNameOf, openObjects } from "../git/objects";
import { resolveCommit, type UserRepository } from "../git/user-repository";
import { describeSize, MAX_CHECKPOINT_BYTES } from "../limits";
import { toRaw } from "../paths";
import { SnapshotStore } from "../store";

/** An accepted result, for a repository that has the commit which the run started from. */
export interface PackedResult {
  base: Base;
  tree: string;
  message: string;
  /** The git objects of `tree` that the base lacks. */
  pack: Uint8Array;
}

export async function packResult({ objects, base }: SnapshotStore, tree: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  const request = `${checkedId(tree)}\n^${base.tree}\n`;
  for await (const chunk of streamGit(objects.context, ["pack-objects", "--stdout", "--quiet", "--revs"], request)) {
    if ((size += chunk.length) > MAX_CHECKPOINT_BYTES) {
      const limit = describeSize(MAX_CHECKPOINT_BYTES);
      throw new BelayError(
        "conflict",
        `The result adds over ${limit}, too much to fetch. Apply the run's diff instead.`,
      );
    }
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** The first of the folders that lies in a repository with the commit. */
export async function repositoryWith(commit: string, folders: string[]): Promise<UserRepository | undefined> {
  for (const folder of folders) {
    const repository = await findRepository(folder).catch(() => undefined);
    if (repository && (await resolveCommit(repository.context, commit))) return repository;
  }
  return undefined;
}

/** Creates the branch in a repository on this machine, as accepting does on the server. */
export async function unpackResult(
  { base, tree, message, pack }: PackedResult,
  into: { repository: UserRepository; branch: string; gitDir: string; blobs: BlobStore },
): Promise<{ commit: string }> {
  const { repository, branch, gitDir, blobs } = into;
  const objects = openObjects(gitDir, hashNameOf(tree), [join(repository.commonDir, "objects")]);
  const committed = await askGit(objects.context, ["rev-parse", "--verify", `${base.commit}:${base.subfolder ?? ""}`]);
  // This also rebuilds the folders that withholding changed, which the pack leaves out.
  const shown = committed && (await withoutPaths(objects, committed, (base.withheld ?? []).map(toRaw)));
  if (shown !== base.tree) {
    throw new BelayError(
      "conflict",
      `The run did not start from the files that ${base.commit} has in ${repository.top}, so its result does not belong on that commit. Read the run's diff instead.`,
    );
  }
  await git(objects.context, ["index-pack", "--stdin"], pack);
  const here = { ...base, kind: "repository", source: join(repository.top, base.subfolder ?? "") } as const;
  return createBranch({ store: new SnapshotStore(objects, here, blobs, tree), base: here, tree, branch, message });
}
