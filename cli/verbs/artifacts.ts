import { mkdir, realpath } from "node:fs/promises";
import { join, posix } from "node:path";
import type { ArtifactListItem } from "@/server/api/routers/artifacts";
import { sha256 } from "@/server/base/digest";
import { BelayError, codeOf } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { layFiles } from "@/server/workspace/loose-files";
import { withConnection } from "../connect";
import { EXIT } from "../exit";
import { type JsonOption, print, printJson, table, tell } from "../output";

const LONGEST_NAME = 60;

export function artifacts(runId: string, { json, save }: JsonOption & { save?: string }): Promise<number> {
  return withConnection(async ({ api }) => {
    const { items } = await api.artifacts.list.query({ runId });
    const listed: (ArtifactListItem & { savedAs?: string })[] = items;
    const taken = new Set<string>();
    for (const item of save === undefined ? [] : listed) {
      const bytes = Buffer.from((await api.artifacts.get.query({ runId, digest: item.digest })).base64, "base64");
      if (sha256(bytes) !== item.digest)
        throw new BelayError("setup", `${oneLine(item.name)} does not match its digest.`);
      item.savedAs = await saveIn(save ?? "", placeOf(item, taken), bytes);
    }
    if (json) printJson(listed);
    else if (listed.length === 0) tell("No check of this run has kept a file.");
    else
      print(
        table([
          ["ATTEMPT", "CHECK", "BYTES", "DIGEST", save === undefined ? "NAME" : "SAVED AS"],
          ...listed.map(rowOf),
        ]),
      );
    return EXIT.ok;
  });
}

function rowOf({ attempt, check, bytes, digest, name, savedAs }: ArtifactListItem & { savedAs?: string }): string[] {
  return [String(attempt), oneLine(check, 40), String(bytes), digest.slice(0, 12), oneLine(savedAs ?? name)];
}

/** The agent may have chosen the name, so it becomes one plain file name, unlike any in `taken`. */
export function placeOf(
  { attempt, check, name }: Pick<ArtifactListItem, "attempt" | "check" | "name">,
  taken: Set<string>,
): string {
  const plain = (text: string): string =>
    Array.from(text.replace(/[^\p{L}\p{N}._-]+/gu, "-"))
      .slice(-LONGEST_NAME)
      .join("")
      .replace(/^[.-]+/, "") || "file";
  const { name: stem, ext } = posix.parse(plain(name));
  for (let copy = 1; ; copy++) {
    const place = `attempt-${Number(attempt)}/${plain(check)}/${stem}${copy === 1 ? "" : `-${copy}`}${ext}`;
    if (taken.has(place.toLowerCase())) continue;
    taken.add(place.toLowerCase());
    return place;
  }
}

async function saveIn(folder: string, path: string, bytes: Uint8Array): Promise<string> {
  try {
    await mkdir(folder, { recursive: true });
    await layFiles(await realpath(folder), [{ path, bytes, executable: false }]);
    return join(folder, path);
  } catch (error) {
    if (!codeOf(error)) throw error;
    throw new BelayError(
      "bad_input",
      `Cannot write to "${oneLine(folder)}" (${codeOf(error)}). Give --save a folder that you may write.`,
    );
  }
}
