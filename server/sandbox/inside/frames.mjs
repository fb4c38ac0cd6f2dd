// Belay sends the supervisor lines of JSON. The supervisor answers in frames: kind (1 byte), id (4), size (4), payload.

export const Frame = /** @type {const} */ ({ ready: 0, stdout: 1, stderr: 2, exit: 3 });
export const HEADER_BYTES = 9;
export const MAX_PAYLOAD_BYTES = 64 * 1024;

/**
 * @typedef {object} Start
 * @property {"start"} type
 * @property {string} workspace
 * @property {string} pipeFolder
 * @property {string} launcher The bash that starts each command and reports how it ended.
 * @property {number} firstMark
 * @property {{ uid: number, gid: number }} [user] Whom to become, when started as root.
 * @property {string} [proxySocket]
 * @property {{ host: string, port: number }[]} forwards Ports of the host's loopback to offer on the sandbox's.
 *
 * @typedef {object} Run
 * @property {"run"} type
 * @property {boolean} [waitForJobs]
 * @property {number} id
 * @property {string[]} shell
 * @property {string} script
 * @property {Record<string, string>} env
 * @property {boolean} separateStderr
 *
 * @typedef {Start | Run | { type: "stop", id: number }} Request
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
