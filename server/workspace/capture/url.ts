import { BelayError } from "@/server/base/errors";
import type { Base } from "@/server/run/values";
import { git, GitError, gitLine, type GitContext } from "../git/command";
import { withoutPaths } from "../git/graft";
import { hashNameOf, openObjects } from "../git/objects";
import { resolveCommit } from "../git/user-repository";
import { withRemoteGit } from "../transport/transport";
import { emptyBase, type Capture } from "./capture";
import { captureCommittedTree } from "./committed-tree";
import { parseGitUrl, type GitUrl } from "./git-url";

const FETCH = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules"];

/** Fetches one commit with a forge connection's token, or else the operator's own credential helpers and ssh keys. */
export async function captureUrl(written: string, capture: Capture): Promise<Base> {
  // A connection's address holds no secret, and may be plain http.
  const url = capture.access.login ? { shown: written, secrets: [] } : readGitUrl(written);
  // GitLab redirects an address with no ".git", and with a token git follows no redirect.
  const source = capture.access.login ? written.replace(/(\.git)?(?<!\/)\/*$/, ".git") : written;
  try {
    const remote = { url: source, gitDir: openObjects(capture.scratch, "sha1").gitDir, access: capture.access };
    return await withRemoteGit(remote, (context) => fetchBase(context, source, url.shown, capture));
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    const reason = url.secrets.reduce((text, secret) => text.replaceAll(secret, "***"), error.reason);
    const fix = capture.access.login
      ? 'Check the connection to it with "belay forge test".'
      : "Check the URL, and that git can reach it without a prompt.";
    throw new BelayError("bad_input", `Cannot fetch ${url.shown} (${reason}). ${fix}`);
  }
}

export function readGitUrl(source: string): GitUrl {
  const url = parseGitUrl(source);
  if (!url) {
    // Not quoted: text that cannot be parsed may hold a password anywhere.
    const forms = "an absolute folder, https://host/path, ssh://host/path, user@host:path or file:///path";
    throw new BelayError("bad_input", `workspace.source is not a source that Belay can read. Use ${forms}.`);
  }
  return url;
}

async function fetchBase(
  context: GitContext,
  source: string,
  shown: string,
  { ref, scratch, blobs, withheld }: Capture,
): Promise<Base> {
  const listing = await gitLine(context, ["ls-remote", "--symref", "--", source]);
  const refs = new Map([...listing.matchAll(/^([0-9a-f]+)\t(.+)$/gm)].map(([, id = "", name = ""]) => [name, id]));
  const [anyId] = refs.values();
  if (anyId === undefined && ref === undefined) {
    return { ...emptyBase(), kind: "url", source: shown, notes: ["The repository has no commits."] };
  }

  const objects = openObjects(scratch, hashNameOf(anyId ?? ""));
  const wanted = ref ?? "HEAD";
  const name = [wanted, `refs/${wanted}`, `refs/tags/${wanted}`, `refs/heads/${wanted}`].find((full) => refs.has(full));
  const fetched =
    name !== undefined || /^[0-9a-f]{4,64}$/i.test(wanted)
      ? await fetchRef(context, source, name ?? wanted)
      : undefined;
  const commit = fetched && (await resolveCommit(objects.context, fetched));
  if (!commit) {
    const problem = ref === undefined ? "has no default branch" : `has no ref ${JSON.stringify(ref)}`;
    throw new BelayError(
      "bad_input",
      `${shown} ${problem}. Set workspace.ref to one of its branches, tags or commits.`,
    );
  }
  const tree = await gitLine(objects.context, ["rev-parse", `${commit}^{tree}`]);
  const defaultBranch = /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(listing)?.[1];
  const captured = await captureCommittedTree(objects, await withoutPaths(objects, tree, withheld), [], blobs);
  return { kind: "url", source: shown, subfolder: null, ref: ref ?? defaultBranch ?? null, commit, ...captured };
}

/** Returns what names the result in the local repository. */
async function fetchRef(context: GitContext, source: string, ref: string): Promise<string> {
  try {
    await git(context, [...FETCH, "--depth=1", "--", source, ref]);
    return "FETCH_HEAD";
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    // A short id, or a server that gives out no single commit, needs the history. So does one with no shallow fetch.
    const isId = /^[0-9a-f]+$/i.test(ref);
    if (!isId && !/shallow/.test(error.reason)) throw error;
    const refspecs = isId ? ["refs/heads/*:refs/all/heads/*", "refs/tags/*:refs/all/tags/*"] : [ref];
    await git(context, [...FETCH, "--", source, ...refspecs]);
    return isId ? ref : "FETCH_HEAD";
  }
}
