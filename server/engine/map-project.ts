import { isAbsolute, join, relative } from "node:path";
import { savedPolicy } from "@/server/gateway/live-policy";
import type { Journal } from "@/server/journal/journal";
import { Repository, type MaySee } from "@/server/knowledge/repository";
import { repositoryAt, sightBeforeRun, sightOf } from "@/server/knowledge/sight";
import type { Settings } from "@/server/machine/settings";
import type { RunState } from "@/server/run/state";
import type { Base } from "@/server/run/values";
import { checkCommittedTree } from "@/server/workspace/capture/committed-tree";
import { findRepository } from "@/server/workspace/capture/repository";
import { askGit } from "@/server/workspace/git/command";
import { hashNameOf, openObjects, readTree } from "@/server/workspace/git/objects";
import { resolveCommit } from "@/server/workspace/git/user-repository";
import { rootsFor } from "@/server/workspace/roots";
import { existingFolder } from "@/server/workspace/source";
import { openSnapshotStore } from "@/server/workspace/store";
import { hiddenSourcesOf } from "./hidden";
import { withScratch } from "./scratch";
import { withSnapshots } from "./snapshots";
import { validContract, type StartRequest } from "./start";
import { locate, readFiles } from "./starting-files";

/** The files that a run starts from, as its agent may see them. */
export interface Mappable extends Pick<Base, "source" | "commit" | "tree"> {
  maySee: MaySee;
  /** Costs far more than a cached map. */
  read<Result>(maySee: MaySee, use: (repository: Repository) => Promise<Result>): Promise<Result>;
}

type Request = Pick<StartRequest, "organisationId" | "projectId" | "author" | "contractText" | "directory" | "upload">;

export function baseOfRun(settings: Settings, journal: Journal, run: RunState): Mappable {
  const { source, commit, tree } = run.base;
  const read: Mappable["read"] = (maySee, use) =>
    withSnapshots(settings, journal, { ...run, checkpoints: [] }, async (store) =>
      use(await repositoryAt(store, tree, maySee)),
    );
  return { source, commit, tree, maySee: sightOf(run), read };
}

/** What a run of this contract would start from. Nothing is stored. */
export async function withBaseOfContract<Result>(
  settings: Settings,
  journal: Journal,
  request: Request,
  use: (base: Mappable) => Promise<Result>,
): Promise<Result> {
  const { contractText, directory, author } = request;
  const contract = validContract(contractText);
  const [roots, policy] = await Promise.all([rootsFor(settings, author), savedPolicy(journal, request)]);
  const hidden = hiddenSourcesOf(contract, directory);
  const maySee = sightBeforeRun(contract, policy);
  const given = locate(contract.workspace.source, directory);

  return withScratch(settings, async ({ folder, blobs: passing }) => {
    const blobs = request.upload ? journal.blobs : passing;
    const gitDir = join(folder, "git");
    const isWhole = !request.upload && hidden.length === 0;
    if (isWhole && given !== undefined && isAbsolute(given) && !(given + contract.workspace.ref).includes("\0")) {
      await roots.requireSource(given);
      const committed = await inPlace(await existingFolder(given), contract.workspace.ref, gitDir);
      if (committed) return use({ ...committed, maySee });
    }
    const { base } = await readFiles(settings, { ...journal, blobs }, request, contract, roots);
    const read: Mappable["read"] = async (sight, work) => {
      const store = await openSnapshotStore({ gitDir: join(folder, "captured"), base, checkpoints: [], blobs });
      return work(await repositoryAt(store, base.tree, sight));
    };
    return use({ source: base.source, commit: base.commit, tree: base.tree, maySee, read });
  });
}

/** A commit of a local repository needs no copy. Undefined for all else, which capturing reads or explains. */
async function inPlace(
  source: string,
  ref: string | undefined,
  gitDir: string,
): Promise<Omit<Mappable, "maySee"> | undefined> {
  const repository = await findRepository(source);
  const commit = repository && (await resolveCommit(repository.context, ref ?? "HEAD"));
  if (!repository || !commit) return undefined;
  const objects = openObjects(gitDir, hashNameOf(commit), [join(repository.commonDir, "objects")]);
  const subfolder = relative(repository.top, source);
  // With the slash, only a folder answers.
  const tree = await askGit(objects.context, [
    "rev-parse",
    "--verify",
    "--quiet",
    `${commit}:${subfolder && `${subfolder}/`}`,
  ]);
  if (!tree) return undefined;
  const read: Mappable["read"] = async (maySee, use) => {
    await checkCommittedTree(objects, tree, []);
    return use(new Repository(objects, await readTree(objects, tree), maySee));
  };
  return { source, commit, tree, read };
}
