import { BelayError } from "@/server/base/errors";
import type { Base } from "@/server/run/values";
import { withFolder } from "../disk/reach";
import { saveFiles, type Allowance } from "../disk/save";
import { scanFolder } from "../disk/scan";
import { emptyTree, openObjects, writeTree } from "../git/objects";
import { saveTreePack } from "../git/packs";
import { applyEdits } from "../git/tree";
import { MAX_BASE_BYTES, MAX_BASE_FILES } from "../limits";
import { isWithin, type RawPath } from "../paths";
import { emptyBase, excludedWithin, noteOn, type Capture } from "./capture";

const ALLOWANCE: Allowance = { of: "the source", bytes: MAX_BASE_BYTES, files: MAX_BASE_FILES };

/** Captures the files of a folder as they are. */
export async function captureFolder(folder: string, capture: Capture, notes: string[] = []): Promise<Base> {
  const source = JSON.stringify(folder);
  if (capture.ref !== undefined) {
    const fix = "Remove workspace.ref, or commit the folder.";
    throw new BelayError("bad_input", `The source ${source} is in no git commit, so it has no ref. ${fix}`);
  }
  if (capture.exclude.some((path) => isWithin(folder, path))) {
    throw new BelayError("bad_input", `The source ${source} lies among Belay's own files. Choose another folder.`);
  }
  const excluded = new Set([...excludedWithin(folder, capture), ...capture.withheld]);
  const leftOut = { cache: [] as RawPath[], unreadable: [] as RawPath[] };
  const objects = openObjects(capture.scratch, "sha1");
  const files = await withFolder(folder, "as-is", async (root) => {
    const scan = await scanFolder(root, objects.hash, {
      skipsFolder: (path) => excluded.has(path),
      onLeftOut: (path, reason) => leftOut[reason].push(path),
    });
    for (const path of excluded) scan.delete(path);
    return saveFiles(root, objects, scan, ALLOWANCE);
  });
  const tree = applyEdits(emptyTree(objects.hash), files, (content) => writeTree(objects, content)).id;
  return {
    ...emptyBase(),
    kind: "folder",
    source: folder,
    tree,
    packs: await saveTreePack(objects, tree, capture.blobs),
    notes: [
      ...notes,
      ...noteOn(leftOut.cache, "Caches and installed dependencies were left out"),
      ...noteOn(leftOut.unreadable, "Unreadable paths were left out"),
    ],
  };
}
