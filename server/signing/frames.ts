import type { FileHandle } from "node:fs/promises";
import { sha256 } from "@/server/base/digest";
import { BelayError } from "@/server/base/errors";
import { MAX_ENVELOPE_BYTES, NotValid } from "./envelope";

// A bundle is BUNDLE_MARK, then frames: the line "KIND SHA256 LENGTH", that many bytes, and a newline.

export const BUNDLE_MARK = Buffer.from("belay-bundle 1\n");

const MB = 1024 * 1024;
const MAX_FRAME_BYTES = {
  envelope: MAX_ENVELOPE_BYTES,
  contract: 4 * MB,
  event: 64 * MB,
  /** An event of a child run. */
  child: 64 * MB,
  blob: 256 * MB,
} as const;

const HEADING = /^(envelope|contract|event|child|blob) ([0-9a-f]{64}) (0|[1-9]\d{0,9})\n/;
const MAX_HEADING_BYTES = 85;
const READ_BYTES = MB;

export interface Frame {
  kind: keyof typeof MAX_FRAME_BYTES;
  digest: string;
  bytes: Buffer;
}

export function frame(kind: Frame["kind"], content: string | Uint8Array): Buffer {
  const bytes = typeof content === "string" ? Buffer.from(content) : content;
  if (bytes.length > MAX_FRAME_BYTES[kind]) {
    throw new BelayError("conflict", `This run cannot be bundled: ${overLimit(kind)} Hand over its envelope instead.`);
  }
  return Buffer.concat([Buffer.from(`${kind} ${sha256(bytes)} ${bytes.length}\n`), bytes, Buffer.from("\n")]);
}

/** Reads a file or a pipe once, front to back, and holds no more than it is asked for. */
export class FrameReader {
  readonly #file: FileHandle;
  #unread = Buffer.alloc(0);

  constructor(file: FileHandle) {
    this.#file = file;
  }

  /** The next `length` bytes, or all that are left. They stay unread. */
  async peek(length: number): Promise<Buffer> {
    const chunks = [this.#unread];
    for (let size = this.#unread.length; size < length;) {
      const { buffer, bytesRead } = await this.#file.read(Buffer.allocUnsafe(READ_BYTES), 0, READ_BYTES, null);
      if (bytesRead === 0) break;
      // A pipe gives a little at a time, and a view would keep the whole buffer alive.
      chunks.push(bytesRead === READ_BYTES ? buffer : Buffer.from(buffer.subarray(0, bytesRead)));
      size += bytesRead;
    }
    if (chunks.length > 1) this.#unread = Buffer.concat(chunks);
    return this.#unread.subarray(0, length);
  }

  /** Passes over the mark that begins a bundle. False when the file does not begin with it. */
  async enterBundle(): Promise<boolean> {
    if (!(await this.peek(BUNDLE_MARK.length)).equals(BUNDLE_MARK)) return false;
    this.#unread = this.#unread.subarray(BUNDLE_MARK.length);
    return true;
  }

  /** The next frame, if it is of this kind. Its bytes have the digest that it states. */
  async take(kind: Frame["kind"]): Promise<Frame | undefined> {
    const [heading, found, digest, size] = HEADING.exec((await this.peek(MAX_HEADING_BYTES)).toString("latin1")) ?? [];
    if (heading === undefined || digest === undefined || found !== kind) return undefined;
    if (Number(size) > MAX_FRAME_BYTES[kind]) throw new NotValid(`The bundle is damaged: ${overLimit(kind)}`);
    const end = heading.length + Number(size);
    const whole = await this.peek(end + 1);
    if (whole.length <= end) throw new NotValid("The bundle is cut short. Copy it again.");
    const bytes = whole.subarray(heading.length, end);
    if (whole[end] !== 0x0a || sha256(bytes) !== digest) {
      throw new NotValid(`The bundle is damaged: the ${kind} ${digest} does not have that digest.`);
    }
    this.#unread = this.#unread.subarray(end + 1);
    return { kind, digest, bytes };
  }
}

function overLimit(kind: Frame["kind"]): string {
  return `one ${kind} is over the limit of ${MAX_FRAME_BYTES[kind] / MB} MB.`;
}
