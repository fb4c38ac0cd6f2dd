import { execFileSync } from "node:child_process";
import { lstatSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import type { BlobStore } from "@/server/base/blobs";
import { sha256 } from "@/server/base/digest";
import type { Base, Checkpoint } from "@/server/run/values";
import { removeFolder } from "../folders";
import { ANYWHERE } from "../roots";
import { captureBase } from "../source";
import { openSnapshotStore } from "../store";
import { createWorkspace } from "../workspace";

export type Files = Record<string, string | Uint8Array>;

export const isRoot = process.getuid?.() === 0;
export const OTHER_USER = 65534;

export function temporaryFolder(files: Files = {}): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "belay-workspace-")));
  onTestFinished(() => removeFolder(folder));
  writeFiles(folder, files);
  return folder;
}

export function writeFiles(folder: string, files: Files): void {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

export function textOf(folder: string, path: string): string {
  return readFileSync(join(folder, path), "utf8");
}

/** Runs a script with none of the machine's git settings, and returns its trimmed output. */
export function sh(cwd: string, script: string, input?: string | Uint8Array): string {
  const env = {
    PATH: process.env.PATH,
    HOME: "/nonexistent",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_AUTHOR_NAME: "Test",
    GIT_AUTHOR_EMAIL: "test@example.com",
    GIT_COMMITTER_NAME: "Test",
    GIT_COMMITTER_EMAIL: "test@example.com",
  };
  return execFileSync("sh", ["-ec", script], { cwd, env, input, encoding: "utf8", stdio: "pipe" }).trim();
}

/** A repository with one commit of the files, on the branch `trunk`. */
export function repository(files: Files, initFlags = ""): string {
  const folder = temporaryFolder(files);
  sh(folder, `git init -q -b trunk ${initFlags} && git add -Af && git commit -qm first --allow-empty`);
  return folder;
}

/** Changes whenever anything at or under the path is written, replaced or touched. */
export function fingerprint(folder: string): Record<string, string> {
  const paths = ["", ...readdirSync(folder, { recursive: true, encoding: "utf8" })];
  return Object.fromEntries(
    paths.map((path) => {
      const { ino, size, mtimeMs, ctimeMs } = lstatSync(join(folder, path));
      return [path, `${ino} ${size} ${mtimeMs} ${ctimeMs}`];
    }),
  );
}

class MemoryBlobs implements BlobStore {
  readonly stored = new Map<string, Uint8Array>();

  async put(bytes: Uint8Array): Promise<string> {
    const digest = sha256(bytes);
    this.stored.set(digest, Uint8Array.from(bytes));
    return digest;
  }

  async get(digest: string): Promise<Uint8Array> {
    const bytes = this.stored.get(digest);
    if (!bytes) throw new Error(`No blob ${digest}.`);
    return bytes;
  }

  get totalBytes(): number {
    return [...this.stored.values()].reduce((total, bytes) => total + bytes.length, 0);
  }
}

export function openStore(base: Base, blobs: BlobStore, checkpoints: Checkpoint[] = []) {
  return openSnapshotStore({ gitDir: join(temporaryFolder(), "git"), base, checkpoints, blobs });
}

export async function capture(
  source: string | undefined,
  options: { ref?: string; exclude?: string[]; access?: object } = {},
) {
  const blobs = new MemoryBlobs();
  const { ref, exclude = [] } = options;
  const access = { way: { env: {}, allowHosts: [] }, roots: ANYWHERE, ...options.access };
  const base = await captureBase({ source, ref, scratch: temporaryFolder(), blobs, exclude, access });
  const store = await openStore(base, blobs);
  return { base, blobs, store, paths: await store.listPaths(base.tree) };
}

/** A workspace on a source, or on a repository of the files. */
export async function startRun(source: string | Files | undefined, setup?: string) {
  const { base, blobs, store } = await capture(typeof source === "object" ? repository(source) : source);
  const folder = join(temporaryFolder(), "workspace");
  const workspace = await createWorkspace(store, folder);
  if (setup) sh(folder, setup);
  await workspace.markSetupDone();
  const checkpoints: Checkpoint[] = [];

  /** Runs the script, takes a checkpoint, and returns its changes as `added a`. */
  async function step(script: string, only?: string[]): Promise<string[]> {
    sh(folder, script);
    const saved = await workspace.checkpoint(only);
    if (saved) checkpoints.push(saved.checkpoint);
    return (saved?.changes ?? []).map(({ change, from, path }) => `${change} ${from ? `${from} -> ` : ""}${path}`);
  }

  /** The workspace as a worker with an empty disk builds it. */
  async function rebuild(laterSetup = setup) {
    const rebuilt = await createWorkspace(await openStore(base, blobs, checkpoints), join(temporaryFolder(), "again"));
    if (laterSetup) sh(rebuilt.folder, laterSetup);
    await rebuilt.markSetupDone();
    await rebuilt.restore(workspace.tree);
    return rebuilt;
  }

  const saved = async (path: string) =>
    Buffer.from((await store.readFile(workspace.tree, path)) ?? "absent").toString();
  return { base, blobs, store, folder, workspace, checkpoints, step, rebuild, saved };
}
