const LONGEST_CHARACTER = 4;

/** The text, or its head and tail around a line that gives the size left out. Head and tail share `limitBytes`. */
export function boundText(text: string, limitBytes: number): string {
  if (text.length * LONGEST_CHARACTER <= limitBytes && !/\p{Cs}/u.test(text)) return text;
  const output = new BoundedOutput(limitBytes);
  output.append(new TextEncoder().encode(text));
  return output.text();
}

/** The end of a text, with no character cut in half. */
export function tailOf(text: string, characters: number): string {
  return text.slice(-characters).replace(/^\p{Cs}/u, "");
}

/** Keeps the head and tail of a stream of any length. Invalid UTF-8 reads as U+FFFD. */
export class BoundedOutput {
  readonly #headLimit: number;
  readonly #tailLimit: number;
  #head: Uint8Array[] = [];
  #headBytes = 0;
  #tail: Uint8Array[] = [];
  #tailBytes = 0;
  #totalBytes = 0;

  constructor(limitBytes: number) {
    const limit = Math.max(0, Math.floor(limitBytes));
    this.#headLimit = Math.ceil(limit / 2);
    this.#tailLimit = Math.floor(limit / 2);
  }

  get totalBytes(): number {
    return this.#totalBytes;
  }

  get truncated(): boolean {
    return this.#totalBytes > this.#headLimit + this.#tailLimit;
  }

  append(chunk: Uint8Array): void {
    this.#totalBytes += chunk.length;
    const forHead = Math.min(chunk.length, this.#headLimit - this.#headBytes);
    if (forHead > 0) {
      this.#head.push(new Uint8Array(chunk.subarray(0, forHead)));
      this.#headBytes += forHead;
    }
    const forTail = Math.min(chunk.length - forHead, this.#tailLimit);
    if (forTail === 0) return;
    this.#tail.push(new Uint8Array(chunk.subarray(chunk.length - forTail)));
    this.#tailBytes += forTail;
    if (this.#tailBytes > 2 * this.#tailLimit) {
      this.#tail = [this.#keptTail()];
      this.#tailBytes = this.#tailLimit;
    }
  }

  text(): string {
    if (!this.truncated) return decode(Buffer.concat([...this.#head, ...this.#tail]));
    const head = withoutCutEnd(Buffer.concat(this.#head));
    const tail = withoutCutStart(this.#keptTail());
    const leftOut = this.#totalBytes - head.length - tail.length;
    return `${decode(head)}\n[${leftOut} ${leftOut === 1 ? "byte" : "bytes"} left out]\n${decode(tail)}`;
  }

  #keptTail(): Uint8Array {
    return Buffer.concat(this.#tail).subarray(Math.max(0, this.#tailBytes - this.#tailLimit));
  }
}

function decode(bytes: Uint8Array): string {
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
}

function isContinuation(byte: number | undefined): boolean {
  return byte !== undefined && (byte & 0xc0) === 0x80;
}

function withoutCutEnd(bytes: Uint8Array): Uint8Array {
  let present = 1;
  while (present < LONGEST_CHARACTER && isContinuation(bytes[bytes.length - present])) present++;
  const lead = bytes[bytes.length - present] ?? 0;
  const needed = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : lead >= 0xc0 ? 2 : 1;
  return present < needed ? bytes.subarray(0, bytes.length - present) : bytes;
}

function withoutCutStart(bytes: Uint8Array): Uint8Array {
  let start = 0;
  while (start < LONGEST_CHARACTER - 1 && isContinuation(bytes[start])) start++;
  return bytes.subarray(start);
}
