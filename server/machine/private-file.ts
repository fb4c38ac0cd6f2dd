import { randomUUID } from "node:crypto";
import { link, open, readFile, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { codeOf } from "@/server/base/errors";

/** The text of a file for its owner alone, which `make` supplies on first use. */
export async function readOrMakePrivateFile(file: string, make: () => string): Promise<string> {
  try {
    return await readFile(file, "utf8");
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw error;
  }
  // A link never replaces a file, so of several processes that start at once, all use the first one's text.
  await writePrivateFile(file, make(), link).catch((error: unknown) => {
    if (codeOf(error) !== "EEXIST") throw error;
  });
  return readFile(file, "utf8");
}

/** The content is whole and on the disk before `name` gives it its name. */
export async function writePrivateFile(
  file: string,
  content: string | Uint8Array | AsyncIterable<Uint8Array>,
  name: (draft: string, file: string) => Promise<void>,
): Promise<void> {
  const draft = `${file}.${randomUUID()}`;
  try {
    const handle = await open(draft, "wx", 0o600);
    await writeFile(handle, content)
      .then(() => handle.sync())
      .finally(() => handle.close());
    await name(draft, file);
    const folder = await open(dirname(file));
    await folder.sync().finally(() => folder.close());
  } finally {
    await rm(draft, { force: true });
  }
}
