// Connections that are carried over a supervisor's channel. Belay and the supervisor each hold one `Streams`.
import { Socket } from "node:net";
import { Duplex } from "node:stream";
import { Frame, MAX_PAYLOAD_BYTES } from "./frames.mjs";

const NOTHING = Buffer.alloc(0);

export class Streams {
  /** @type {Map<number, CarriedStream>} */
  #open = new Map();
  #send;

  /** @param {import("./frames.mjs").FrameHandler} send */
  constructor(send) {
    this.#send = send;
  }

  /** @returns {number} */
  get size() {
    return this.#open.size;
  }

  /**
   * @param {number} id
   * @returns {Duplex}
   */
  open(id) {
    if (this.#open.has(id)) throw new Error("A stream was opened twice.");
    const stream = new CarriedStream((kind, payload = NOTHING) => this.#send(kind, id, payload));
    this.#open.set(id, stream);
    return stream.on("close", () => this.#open.delete(id));
  }

  /**
   * A frame of a stream that has closed is dropped, since the other end may not have known yet.
   * @param {number} kind
   * @param {number} id
   * @param {Buffer} payload
   * @returns {void}
   */
  receive(kind, id, payload) {
    this.#open.get(id)?.receive(kind, payload);
  }

  /** @returns {void} */
  closeAll() {
    this.#open.forEach((stream) => stream.receive(Frame.close, NOTHING));
  }
}

/** Sends one piece at a time and waits until it is taken, so a slow reader holds up its own stream and no other. */
class CarriedStream extends Duplex {
  #send;
  /** @type {(() => void) | undefined} */
  #onTaken;
  #owesTaken = false;
  #otherEnded = false;
  #otherClosed = false;

  /** @param {(kind: number, payload?: Buffer) => void} send */
  constructor(send) {
    super();
    this.#send = send;
  }

  /**
   * @param {number} kind
   * @param {Buffer} payload
   * @returns {void}
   */
  receive(kind, payload) {
    if (kind === Frame.data) {
      if (this.#owesTaken || this.#otherEnded) throw new Error("A stream sent out of turn.");
      this.#owesTaken = true;
      if (this.push(payload)) this._read();
    } else if (kind === Frame.taken) {
      const onTaken = this.#onTaken;
      this.#onTaken = undefined;
      onTaken?.();
    } else if (kind === Frame.close && isUnheard(this) && !this.#otherEnded) {
      this.#otherClosed = true;
      this.destroy();
    } else {
      if (!this.#otherEnded) this.push(null);
      this.#otherEnded = true;
      if (kind === Frame.close) this.#closeOnceRead();
    }
  }

  /** @returns {void} */
  #closeOnceRead() {
    this.#otherClosed = true;
    this.receive(Frame.taken, NOTHING);
    if (this.readableEnded) this.destroy();
    else this.once("end", () => this.destroy());
  }

  /** @override @returns {void} */
  _read() {
    if (!this.#owesTaken) return;
    this.#owesTaken = false;
    this.#send(Frame.taken);
  }

  /**
   * @override
   * @param {Buffer} chunk
   * @param {BufferEncoding} encoding
   * @param {() => void} done
   * @returns {void}
   */
  _write(chunk, encoding, done) {
    if (chunk.length === 0 || this.#otherClosed) return done();
    this.#onTaken = () => this._write(chunk.subarray(MAX_PAYLOAD_BYTES), encoding, done);
    this.#send(Frame.data, chunk.subarray(0, MAX_PAYLOAD_BYTES));
  }

  /**
   * @override
   * @param {() => void} done
   * @returns {void}
   */
  _final(done) {
    this.#send(Frame.end);
    done();
  }

  /**
   * @override
   * @param {Error | null} error
   * @param {(error: Error | null) => void} done
   * @returns {void}
   */
  _destroy(error, done) {
    if (!this.#otherClosed) this.#send(Frame.close);
    done(error);
  }
}

/**
 * Passes bytes and half-closes both ways. When one closes, the other does too, after what it was given has gone out.
 * @param {Duplex} one
 * @param {Duplex} other
 * @returns {void}
 */
export function joinStreams(one, other) {
  feed(one, other);
  feed(other, one);
}

/**
 * @param {Duplex} from
 * @param {Duplex} to
 * @returns {void}
 */
function feed(from, to) {
  from.on("error", () => from.destroy()).pipe(to);
  from.on("close", () => {
    // A refusal must not arrive as an empty answer, which some clients take for success.
    if (isUnheard(from)) return to instanceof Socket && to.remotePort ? to.resetAndDestroy() : to.destroy();
    // `to` is drained, or a peer that writes before it reads would never take the rest.
    to.unpipe(from).resume();
    return to.end(() => to.destroy());
  });
}

/**
 * @param {Duplex} stream
 * @returns {boolean} whether neither a byte nor an end has come from it
 */
function isUnheard(stream) {
  return !stream.readableDidRead && !stream.readableEnded && stream.readableLength === 0;
}
