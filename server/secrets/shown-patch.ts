import type { Change } from "@/server/run/values";
import { git } from "@/server/workspace/git/command";
import type { SnapshotStore } from "@/server/workspace/store";
import { MARK, textOf, type Redactor } from "./redaction/redactor";

const BINARY_PART = /^index ([\da-f]+)\.\.([\da-f]+).*\nGIT binary patch\n/m;

/** The patch from the base to `tree` with no secret in it. Its lines stay as many, so it still reads as a patch. */
export async function shownPatch(
  store: SnapshotStore,
  tree: string,
  redactor: Redactor,
  paths?: string[],
): Promise<{ bytes: Uint8Array; isRedacted: boolean }> {
  const bytes = await store.patch(store.base.tree, tree, paths);
  if (redactor.isEmpty) return { bytes, isRedacted: false };
  const { text, encoding } = textOf(bytes);
  let shown = "";
  for (const part of text.split(/(?<=\n)(?=diff --git )/)) {
    shown += redactLines(await withoutSecretBinary(part, store, redactor), redactor);
  }
  return shown === text ? { bytes, isRedacted: false } : { bytes: Buffer.from(shown, encoding), isRedacted: true };
}

/** The changed files that hold a secret which the base's version of them does not. */
export async function filesWithNewSecrets(
  store: SnapshotStore,
  { tree, changes }: { tree: string; changes: Change[] },
  redactor: Redactor,
): Promise<{ path: string; secret: string }[]> {
  const found = [];
  for (const { path, from = path } of changes) {
    const now = namesIn(await store.readFile(tree, path), redactor);
    const before = now.length > 0 ? namesIn(await store.readFile(store.base.tree, from), redactor) : [];
    found.push(...now.filter((name) => !before.includes(name)).map((secret) => ({ path, secret })));
  }
  return found;
}

function namesIn(bytes: Uint8Array | undefined, redactor: Redactor): string[] {
  return bytes ? [...new Set(redactor.find(textOf(bytes).text).map(({ name }) => name))] : [];
}

/** Git compresses a binary file's two versions, so they are searched where they are stored. */
async function withoutSecretBinary(part: string, { objects }: SnapshotStore, redactor: Redactor): Promise<string> {
  const binary = BINARY_PART.exec(part);
  for (const id of binary?.slice(1).filter((each) => /[^0]/.test(each)) ?? []) {
    if (namesIn(await git(objects.context, ["cat-file", "blob", id]), redactor).length === 0) continue;
    return `${part.slice(0, part.indexOf("\nGIT binary patch\n"))}\nBinary files differ\n`;
  }
  return part;
}

function redactLines(part: string, redactor: Redactor): string {
  return redactor.redact(part, (stretch, start) =>
    stretch
      .split("\n")
      .map((line, index) => (index > 0 || part[start - 1] === "\n" ? line.charAt(0) : "") + (line && MARK))
      .join("\n"),
  );
}
