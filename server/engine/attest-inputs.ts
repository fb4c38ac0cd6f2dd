import { mkdtemp, writeFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import type { BlobStore } from "@/server/base/blobs";
import { BelayError } from "@/server/base/errors";
import { decodeContract, MAX_CONTRACT_BYTES } from "@/server/contract/decode";
import type { Settings } from "@/server/machine/settings";
import { MAX_REPLAY_BYTES } from "@/server/models/replay-file";
import { resolveModel } from "@/server/models/resolve";
import type { ModelFacts } from "@/server/run/values";
import { readCommittedFile, readCommittedHidden } from "@/server/workspace/branch/base-files";
import { provenanceOf, type Provenance } from "@/server/workspace/branch/provenance";
import type { Span } from "@/server/workspace/branch/span";
import { readHiddenSource } from "@/server/workspace/hidden-source";
import type { LooseFile } from "@/server/workspace/loose-files";
import { quotePath } from "@/server/workspace/paths";
import type { Roots } from "@/server/workspace/roots";

const REPLAY_PREFIX = "replay/";

/** Reads what judges the work: from the base commit or from the operator's own files, and never from the branch. */
export class TrustedInputs {
  readonly span: Span;
  readonly notes = new Set<string>();
  readonly #roots: Roots;

  constructor(span: Span, roots: Roots) {
    this.#roots = roots;
    this.span = span;
  }

  /** `onDisk` is the text that the file has in the work tree, if any. */
  async contract(file: string, onDisk: string | undefined): Promise<string | undefined> {
    const found = await this.#locate(file, "contract");
    if (found.from !== "base") return onDisk;
    const text = decodeContract(
      await readCommittedFile(this.span.history.objects, found.entry, file, MAX_CONTRACT_BYTES),
    );
    if (!found.changed && text !== onDisk?.replace(/\r\n/g, text.includes("\r\n") ? "\r\n" : "\n")) {
      this.notes.add(`The contract ${quotePath(found.path)} differs in the work tree. The base's version was used.`);
    }
    return text;
  }

  async hidden(source: string, home: string): Promise<LooseFile[]> {
    const found = await this.#locate(source, "hidden source");
    if (found.from !== "base") return readHiddenSource(found.absolute, home);
    return readCommittedHidden(this.span.history.objects, found.entry, source);
  }

  async judge(input: {
    id: string;
    directory: string | undefined;
    settings: Settings;
    blobs: BlobStore;
    scratch: string;
  }): Promise<ModelFacts> {
    const { id, directory, scratch } = input;
    const written = id.startsWith(REPLAY_PREFIX) ? id.slice(REPLAY_PREFIX.length) : "";
    if (!/^\P{Cc}+$/u.test(written) || (directory === undefined && !written.startsWith("/")))
      return resolveModel(input);
    const file = resolve(directory ?? "/", written);
    const found = await this.#locate(file, "judge's replay file");
    let readable = found.absolute;
    if (found.from === "base") {
      readable = join(await mkdtemp(join(scratch, "base-")), basename(file));
      await writeFile(
        readable,
        await readCommittedFile(this.span.history.objects, found.entry, file, MAX_REPLAY_BYTES),
      );
    }
    return { ...(await resolveModel({ ...input, id: REPLAY_PREFIX + readable })), id };
  }

  async #locate(path: string, what: string): Promise<Provenance> {
    const found = await provenanceOf(path, this.span);
    // A link in the base commit may lead where the one on disk does not.
    if (found.from === "operator") await this.#roots.requirePath(found.absolute, `The ${what}`);
    if (found.from === "branch") {
      const fix = `Merge it into ${this.span.baseRef} first, or use a copy outside the repository.`;
      throw new BelayError(
        "bad_input",
        `The ${what} ${path} comes from the branch under test, and the base lacks it. ${fix}`,
      );
    }
    if (found.from === "base" && found.changed) {
      this.notes.add(`The branch changes the ${what} ${quotePath(found.path)}. The base's version was used.`);
    }
    return found;
  }
}
