import { execFileSync } from "node:child_process";
import { constants, fstatSync, openSync, readSync, unlinkSync } from "node:fs";
import { Socket } from "node:net";
import { MAX_PAYLOAD_BYTES } from "./frames.mjs";

/** The most that an unprivileged process can make a pipe hold. */
const PIPE_CAPACITY = 1024 * 1024;

/** A real pipe for a command's output. Node's own are sockets, on which `echo > /dev/stderr` fails. */
export class OutputPipe {
  #buffer = Buffer.alloc(MAX_PAYLOAD_BYTES);
  #finished = false;
  #readEnd;
  #socket;
  #deliver;

  /**
   * @param {string} path where the pipe is named for a moment
   * @param {(chunk: Uint8Array) => boolean} deliver returns false to pause until `resume`
   */
  constructor(path, deliver) {
    execFileSync("mkfifo", ["-m", "600", path]);
    this.#readEnd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
    this.writeEnd = openSync(path, constants.O_WRONLY | constants.O_NOFOLLOW);
    unlinkSync(path);
    const reading = fstatSync(this.#readEnd);
    if (!reading.isFIFO() || reading.ino !== fstatSync(this.writeEnd).ino) throw new Error("A pipe was replaced.");

    this.#deliver = deliver;
    const callback = (/** @type {number} */ size) => this.#finished || deliver(this.#buffer.subarray(0, size));
    const options = { fd: this.#readEnd, readable: true, writable: false, onread: { buffer: this.#buffer, callback } };
    this.#socket = new Socket(options).resume();
  }

  /** @returns {void} */
  resume() {
    this.#socket.resume();
  }

  /**
   * Delivers what the pipe holds now. What background jobs print later is dropped, so they neither block nor break.
   * @returns {void}
   */
  finish() {
    for (let total = 0; total < PIPE_CAPACITY && !this.#socket.destroyed;) {
      const size = this.#readWaiting();
      if (size === 0) break;
      this.#deliver(this.#buffer.subarray(0, size));
      total += size;
    }
    this.#finished = true;
    this.resume();
  }

  /** @returns {number} */
  #readWaiting() {
    try {
      return readSync(this.#readEnd, this.#buffer);
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code === "EAGAIN") return 0;
      throw error;
    }
  }
}
