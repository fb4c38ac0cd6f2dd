import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { resolve } from "node:path";
import { codeOf } from "@/server/base/errors";
import { pace } from "../pace";
import { fromRaw, quotePath, rawBytes, toRaw, type RawPath } from "../paths";

const { O_RDONLY, O_WRONLY, O_CREAT, O_EXCL, O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK, O_NOCTTY } = fs.constants;
/** Linux only, and absent from Node's constants: a descriptor that needs no permission on what it names. */
const O_PATH = 0o10000000;
const CAN_PIN = process.platform === "linux" && fs.existsSync("/proc/self/fd");
const READ_FLAGS = O_RDONLY | O_NONBLOCK | O_NOCTTY;
/** The entry is gone, or is not of the kind that was asked for. */
const ABSENT = new Set<string | undefined>(["ENOENT", "ENOTDIR", "ELOOP", "ENXIO", "EINVAL"]);

export interface Owner {
  uid: number;
  gid: number;
}

/** The caller closes `fd`. */
export interface OpenFile {
  fd: number;
  stats: fs.Stats;
}

/** `as-is` respects permissions. `read` and `write` lift those that the owner has taken away, then put them back. */
export type Access = "as-is" | "read" | "write";

/**
 * A folder that untrusted code may be changing. Each method takes one name and follows no symlink. On Linux the
 * folder is held by its descriptor, so swapping it or a parent for a symlink cannot redirect a call. Elsewhere it is
 * held by its path, which was checked when it was opened.
 */
export class OpenFolder {
  /** Who must own what is created here, when that is not this process's user. */
  readonly owner: Owner | undefined;
  readonly #fd: number | undefined;
  readonly #path: RawPath;
  readonly #access: Access;
  readonly #modeToRestore: number | undefined;

  static open(path: string, access: Access = "as-is"): OpenFolder {
    const { uid, gid } = fs.statSync(path);
    const owner = process.getuid?.() === 0 && uid !== 0 ? { uid, gid } : undefined;
    const fd = CAN_PIN ? fs.openSync(path, O_PATH | O_DIRECTORY) : undefined;
    return new OpenFolder(fd, toRaw(resolve(path)), access, owner);
  }

  private constructor(fd: number | undefined, path: RawPath, access: Access, owner: Owner | undefined) {
    this.#fd = fd;
    this.#path = fd === undefined ? path : `/proc/self/fd/${fd}`;
    this.#access = access;
    this.owner = owner;
    if (access !== "as-is") this.#modeToRestore = grant(rawBytes(this.#path), access === "read" ? 0o500 : 0o700);
  }

  close(): void {
    if (this.#modeToRestore !== undefined) fs.chmodSync(rawBytes(this.#path), this.#modeToRestore);
    if (this.#fd !== undefined) fs.closeSync(this.#fd);
  }

  names(): RawPath[] {
    return (unlessAbsent(() => fs.readdirSync(rawBytes(this.#path), "latin1")) ?? []).sort();
  }

  stat(name: RawPath): fs.Stats | undefined {
    return unlessAbsent(() => fs.lstatSync(this.#at(name), { throwIfNoEntry: false }));
  }

  readLink(name: RawPath): Buffer | undefined {
    return unlessAbsent(() => fs.readlinkSync(this.#at(name), "buffer"));
  }

  /** Undefined unless the name is a real folder. */
  openFolder(name: RawPath): OpenFolder | undefined {
    const fd = CAN_PIN ? unlessAbsent(() => fs.openSync(this.#at(name), O_PATH | O_DIRECTORY | O_NOFOLLOW)) : undefined;
    if (CAN_PIN ? fd === undefined : !this.stat(name)?.isDirectory()) return undefined;
    return new OpenFolder(fd, `${this.#path}/${name}`, this.#access, this.owner);
  }

  /** Opens the folder, making it first when nothing has its name. */
  makeFolder(name: RawPath): OpenFolder | undefined {
    const existing = this.openFolder(name);
    if (existing) return existing;
    try {
      fs.mkdirSync(this.#at(name), 0o755);
      if (this.owner) fs.lchownSync(this.#at(name), this.owner.uid, this.owner.gid);
    } catch (error) {
      if (codeOf(error) !== "EEXIST") throw error;
    }
    return this.openFolder(name);
  }

  /** Undefined unless the name is a regular file. Never waits, as opening a FIFO would. */
  openFile(name: RawPath): OpenFile | undefined {
    const fd = unlessAbsent(() => this.#openForReading(name));
    if (fd === undefined) return undefined;
    const stats = fs.fstatSync(fd);
    if (stats.isFile()) return { fd, stats };
    fs.closeSync(fd);
    return undefined;
  }

  /** Fails when the name is taken. */
  createFile(name: RawPath, content: Uint8Array, mode: number): void {
    const fd = fs.openSync(this.#at(name), O_WRONLY | O_CREAT | O_EXCL | O_NOFOLLOW, 0o600);
    try {
      fs.writeFileSync(fd, content);
      if (this.owner) fs.fchownSync(fd, this.owner.uid, this.owner.gid);
      fs.fchmodSync(fd, mode);
    } finally {
      fs.closeSync(fd);
    }
  }

  /** All or nothing, so a full disk leaves the old file whole. */
  replaceFile(name: RawPath, content: Uint8Array, mode: number): void {
    const temporary = `.belay-${randomUUID()}`;
    try {
      this.createFile(temporary, content, mode);
      fs.renameSync(this.#at(temporary), this.#at(name));
    } catch (error) {
      unlessAbsent(() => fs.unlinkSync(this.#at(temporary)));
      throw error;
    }
  }

  createLink(name: RawPath, target: Buffer): void {
    fs.symlinkSync(target, this.#at(name));
    if (this.owner) fs.lchownSync(this.#at(name), this.owner.uid, this.owner.gid);
  }

  /** Removes whatever has the name, with all that it holds. */
  async remove(name: RawPath): Promise<void> {
    const stats = this.stat(name);
    if (!stats) return;
    if (!stats.isDirectory()) return unlessAbsent(() => fs.unlinkSync(this.#at(name)));
    const folder = this.openFolder(name);
    try {
      for (const child of folder?.names() ?? []) await folder?.remove(child).then(pace);
    } finally {
      folder?.close();
    }
    unlessAbsent(() => fs.rmdirSync(this.#at(name)));
  }

  #openForReading(name: RawPath): number {
    try {
      return fs.openSync(this.#at(name), READ_FLAGS | O_NOFOLLOW);
    } catch (error) {
      if (codeOf(error) !== "EACCES" || this.#access === "as-is" || !CAN_PIN) throw error;
      const pin = fs.openSync(this.#at(name), O_PATH | O_NOFOLLOW);
      const pinned = `/proc/self/fd/${pin}`;
      let modeToRestore: number | undefined;
      try {
        if (fs.fstatSync(pin).isFile()) modeToRestore = grant(pinned, 0o400);
        if (modeToRestore === undefined) throw error;
        return fs.openSync(pinned, READ_FLAGS);
      } finally {
        if (modeToRestore !== undefined) fs.chmodSync(pinned, modeToRestore);
        fs.closeSync(pin);
      }
    }
  }

  #at(name: RawPath): string | Buffer {
    if (name === "" || name === "." || name === ".." || name.includes("/")) {
      throw new Error(`${quotePath(name)} is not the name of a file in a folder.`);
    }
    const path = `${this.#path}/${name}`;
    return fromRaw(path) === path ? path : rawBytes(path);
  }
}

/** Adds permission bits to something that this user owns. Returns its earlier mode when that changed it. */
function grant(path: string | Buffer, bits: number): number | undefined {
  const user = process.getuid?.();
  if (user === 0) return undefined;
  const { mode, uid } = fs.statSync(path);
  if ((mode & bits) === bits || uid !== user) return undefined;
  fs.chmodSync(path, (mode & 0o7777) | bits);
  return mode & 0o7777;
}

function unlessAbsent<Result>(call: () => Result): Result | undefined {
  try {
    return call();
  } catch (error) {
    if (ABSENT.has(codeOf(error))) return undefined;
    throw error;
  }
}
