import type { BlobStore } from "@/server/base/blobs";
import { manifestSchema, type Manifest, type Upload, type UploadedInputs } from "@/server/run/upload";
import type { Base } from "@/server/run/values";
import { captureCommittedTree } from "../capture/committed-tree";
import { git, GitError, gitLine } from "../git/command";
import { openObjects, readBlobs, type Objects } from "../git/objects";
import { describeSize, MAX_HIDDEN_BYTES, MAX_HIDDEN_FILES, MAX_UPLOAD_BYTES } from "../limits";
import { bundleRefusal, readBundle } from "./bundle";
import { INPUTS_REF, MANIFEST_FILE } from "./pack";

const MAX_MANIFEST_BYTES = 4 * 1024 * 1024;
/** Room for the hidden files, and as much again for replay files. */
const MAX_INPUT_BYTES = 2 * MAX_HIDDEN_BYTES;
const MAX_INPUT_FILES = 2 * MAX_HIDDEN_FILES;
const NAMED_BY_THE_UPLOAD =
  "The source was uploaded without its history, so its folder and commit are as the upload named them.";

/** Checks a git bundle against the limits of a base, and stores its files. `gitDir` is a private, missing folder. */
export async function receiveUpload(bytes: AsyncIterable<Buffer>, gitDir: string, blobs: BlobStore): Promise<Upload> {
  const { hash, refs, pack } = await readBundle(bounded(bytes));
  const objects = openObjects(gitDir, hash);
  try {
    await git(objects.context, ["index-pack", "--stdin"], pack);
    const inputs = refs.get(INPUTS_REF);
    if (inputs === undefined) return { hidden: [], replays: [], base: await plainBase(objects, refs, blobs) };

    const { origin, ...named } = await readManifest(objects, inputs);
    const stored = await storeInputs(objects, named, blobs);
    if (!origin) return stored;
    const { tree, packs } = await filesOf(objects, headOf(refs)[1], blobs);
    return { ...stored, base: { ...origin, tree, packs, notes: [NAMED_BY_THE_UPLOAD, ...origin.notes] } };
  } catch (error) {
    throw error instanceof GitError
      ? bundleRefusal(`is damaged or cut short (${error.reason}). Send it again.`)
      : error;
  }
}

export function tooLargeToUpload(): Error {
  return bundleRefusal(
    `is over the limit of ${describeSize(MAX_UPLOAD_BYTES)}. Use a git URL or a subfolder as the source.`,
  );
}

async function* bounded(bytes: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let size = 0;
  for await (const chunk of bytes) {
    if ((size += chunk.length) > MAX_UPLOAD_BYTES) throw tooLargeToUpload();
    yield chunk;
  }
}

/** A bundle that git made holds the commit itself. */
async function plainBase(objects: Objects, refs: Map<string, string>, blobs: BlobStore): Promise<Base> {
  const [ref, id] = headOf(refs);
  const commit = await gitLine(objects.context, ["rev-parse", "--verify", `${id}^{commit}`]);
  const files = await filesOf(objects, commit, blobs);
  return { kind: "repository", source: "an uploaded bundle", subfolder: null, ref, commit, ...files };
}

function headOf(refs: Map<string, string>): [name: string, id: string] {
  const named = [...refs].filter(([name]) => name !== INPUTS_REF);
  const head = named.find(([name]) => name === "HEAD") ?? (named.length === 1 ? named[0] : undefined);
  if (head) return head;
  throw bundleRefusal('has neither HEAD nor just one ref. Make it with "git bundle create FILE HEAD".');
}

async function filesOf(
  objects: Objects,
  id: string,
  blobs: BlobStore,
): Promise<Pick<Base, "tree" | "packs" | "notes">> {
  const tree = await gitLine(objects.context, ["rev-parse", "--verify", `${id}^{tree}`]);
  return captureCommittedTree(objects, tree, [], blobs);
}

async function readManifest(objects: Objects, commit: string): Promise<Manifest> {
  const name = `${commit}:${MANIFEST_FILE}`;
  await requireSmall(objects, [name], MAX_MANIFEST_BYTES);
  const text = await gitLine(objects.context, ["cat-file", "blob", name]);
  try {
    return manifestSchema.parse(JSON.parse(text));
  } catch {
    throw bundleRefusal("has a manifest that this server cannot read. Use the same version of Belay on both sides.");
  }
}

async function storeInputs(objects: Objects, named: UploadedInputs, blobs: BlobStore): Promise<UploadedInputs> {
  const inputs = structuredClone(named);
  const files = [...inputs.hidden.flatMap((source) => source.files), ...inputs.replays];
  if (files.length > MAX_INPUT_FILES) throw bundleRefusal(`names over ${MAX_INPUT_FILES} hidden and replay files.`);
  const wanted = files.map((file) => ({ id: file.content, file }));
  await requireSmall(
    objects,
    wanted.map(({ id }) => id),
    MAX_INPUT_BYTES,
  );
  for await (const [{ file }, bytes] of readBlobs(objects, wanted)) file.content = await blobs.put(bytes);
  return inputs;
}

/** Asked before any is read, because a few bytes of a pack can unfold to gigabytes. */
async function requireSmall(objects: Objects, names: string[], limit: number): Promise<void> {
  if (names.length === 0) return;
  const format = "--batch-check=%(objecttype) %(objectsize)";
  const answers = (await gitLine(objects.context, ["cat-file", format], `${names.join("\n")}\n`)).split("\n");
  if (answers.some((answer) => !answer.startsWith("blob "))) throw bundleRefusal("lacks a file that it names.");
  const size = answers.reduce((sum, answer) => sum + Number(answer.slice("blob ".length)), 0);
  if (size > limit) throw bundleRefusal(`has over ${describeSize(limit)} beside the source. Name fewer hidden files.`);
}
