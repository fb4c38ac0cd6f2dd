// Belay sends the supervisor lines of JSON. The supervisor answers in frames: kind (1 byte), id (4), size (4), payload.

export const Frame = /** @type {const} */ ({
  ready: 0,
  stdout: 1,
  stderr: 2,
  exit: 3,
  // The answer to `listen` (the cause when it failed) or to `door` (its port), and a connection to what it opened.
  listening: 4,
  accepted: 5,
  // Of one stream.
  data: 6,
  taken: 7,
  end: 8,
  close: 9,
  // From `belay-program`.
  script: 10,
  stdin: 11,
});
/** Stands for Belay's proxy where a port is expected. */
export const PROXY_PORT = -1;
export const HEADER_BYTES = 9;
export const MAX_PAYLOAD_BYTES = 64 * 1024;
export const MAX_SCRIPT_BYTES = 2 * 1024 * 1024;

/**
 * @typedef {object} Start
 * @property {"start"} type
 * @property {string} workspace
 * @property {string} pipeFolder
 * @property {string} launcher The bash that starts each command and reports how it ended.
 * @property {number} firstMark
 * @property {number} [maxProcesses]
 * @property {number} [maxFileBytes]
 * @property {{ uid: number, gid: number }} [user] Whom to become, when started as root.
 * @property {string} [proxySocket]
 * @property {boolean} [relaysProxy] The supervisor makes `proxySocket` itself, and its connections go over the channel.
 * @property {{ host: string, port: number }[]} forwards Ports of the host's loopback to offer on the sandbox's.
 *
 * @typedef {object} Run
 * @property {"run"} type
 * @property {boolean} [waitForJobs]
 * @property {number} [maxFileBytes] In place of the session's.
 * @property {number} id
 * @property {string[]} shell
 * @property {string} script
 * @property {Record<string, string>} env
 * @property {boolean} separateStderr
 *
 * @typedef {{ type: "listen", ports: number[], folder: string, node: string }} Listen
 * @typedef {{ type: "connect", id: number, port: number }} Connect
 * @typedef {{ type: "attach", id: number, env: Record<string, string> }} Attach
 * @typedef {{ type: "stream", kind: number, id: number, base64: string }} StreamFrame
 * @typedef {Start | Run | Listen | { type: "door" } | Connect | Attach | StreamFrame | { type: "stop", id: number }} Request
 *
 * @typedef {(kind: number, id: number, payload: Buffer) => void} FrameHandler
 */

/**
 * @param {number} kind
 * @param {number} id
 * @param {Uint8Array} payload
 * @returns {Buffer}
 */
export function encodeFrame(kind, id, payload) {
  const header = Buffer.alloc(HEADER_BYTES, kind);
  header.writeUInt32BE(id, 1);
  header.writeUInt32BE(payload.length, 5);
  return Buffer.concat([header, payload]);
}

/**
 * @param {FrameHandler} receive
 * @param {number} [limit] the longest payload
 * @returns {(chunk: Buffer) => void} takes bytes as they arrive, and throws on a frame that is too long
 */
export function frameReader(receive, limit = MAX_PAYLOAD_BYTES) {
  /** @type {Buffer} */
  let unread = Buffer.alloc(0);
  return (chunk) => {
    unread = unread.length > 0 ? Buffer.concat([unread, chunk]) : chunk;
    while (unread.length >= HEADER_BYTES) {
      const size = unread.readUInt32BE(5);
      if (size > limit) throw new Error("Frame too long.");
      if (unread.length < HEADER_BYTES + size) break;
      const frame = unread.subarray(0, HEADER_BYTES + size);
      unread = unread.subarray(frame.length);
      receive(frame.readUInt8(0), frame.readUInt32BE(1), frame.subarray(HEADER_BYTES));
    }
  };
}
