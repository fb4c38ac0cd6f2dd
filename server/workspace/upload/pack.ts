import type { Manifest } from "@/server/run/upload";
import type { Base } from "@/server/run/values";
import { gitLine } from "../git/command";
import { emptyTree, writeBlob, writeCommit, writeTree, type Objects } from "../git/objects";
import { BELAY_IDENTITY } from "../git/throwaway";
import type { LooseFile } from "../loose-files";
import { writeBundle } from "./bundle";

/** The commit whose tree holds the manifest, and the files that it names. */
export const INPUTS_REF = "refs/belay/inputs";
export const MANIFEST_FILE = "manifest.json";

export interface Parcel {
  /** Absent when the server fetches the source itself, or there is none. */
  base: Base | undefined;
  hidden: { check: string; path: string; files: LooseFile[] }[];
  replays: { id: string; bytes: Uint8Array }[];
}

/** A bundle of the base's files, with none of their history, and of the contract's other inputs. */
export async function packUpload(objects: Objects, parcel: Parcel): Promise<AsyncIterable<Buffer>> {
  const { base } = parcel;
  const names = new Map<string, string>();
  const keep = async (bytes: Uint8Array, name?: string): Promise<string> => {
    const id = await writeBlob(objects, Buffer.from(bytes));
    names.set(name ?? id, id);
    return id;
  };

  const manifest: Manifest = { hidden: [], replays: [], origin: base && originOf(base) };
  for (const source of parcel.hidden) {
    const files = [];
    for (const { path, bytes, executable = false } of source.files)
      files.push({ path, executable, content: await keep(bytes) });
    manifest.hidden.push({ ...source, files });
  }
  for (const { id, bytes } of parcel.replays) manifest.replays.push({ id, content: await keep(bytes) });
  await keep(Buffer.from(JSON.stringify(manifest)), MANIFEST_FILE);

  const listing = [...names].map(([name, id]) => `100644 blob ${id}\t${name}\n`).join("");
  const refs = new Map([[INPUTS_REF, commitOf(objects, await gitLine(objects.context, ["mktree"], listing))]]);
  if (base?.tree === emptyTree(objects.hash).id) writeTree(objects, Buffer.alloc(0));
  if (base) refs.set("HEAD", commitOf(objects, base.tree));
  return writeBundle(objects, refs);
}

function originOf({ kind, source, subfolder, ref, commit, withheld, notes }: Base): Manifest["origin"] {
  return {
    kind: kind === "repository" ? kind : "folder",
    source: source ?? "",
    subfolder,
    ref,
    commit,
    withheld,
    notes,
  };
}

function commitOf(objects: Objects, tree: string): string {
  const signature = `${BELAY_IDENTITY.name} <${BELAY_IDENTITY.email}> 0 +0000`;
  return writeCommit(objects, `tree ${tree}\nauthor ${signature}\ncommitter ${signature}\n\nUploaded to Belay\n`);
}
