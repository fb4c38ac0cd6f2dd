// The program's end of `belay-program`: one command whose script, input and output travel as frames on a stream.
import { encodeFrame, Frame, frameReader, MAX_SCRIPT_BYTES } from "./frames.mjs";

/**
 * @typedef {(kind: number, payload: Uint8Array) => boolean} Deliver returns false to pause the command's output
 * @typedef {import("node:stream").Writable | null} Input
 *
 * @typedef {object} Controls
 * @property {(script: string, deliver: Deliver) => Input} run
 * @property {() => void} resume
 * @property {() => void} stop
 */

/**
 * @param {import("node:stream").Duplex} stream
 * @param {Controls} command
 * @returns {void}
 */
export function serveCommand(stream, command) {
  /** @type {Input} */
  let input = null;
  const resume = () => stream.resume();

  /** @type {Deliver} */
  function deliver(kind, payload) {
    if (kind === Frame.exit) input?.destroy();
    return !stream.writable || stream.write(encodeFrame(kind, 0, payload));
  }

  /** @type {import("./frames.mjs").FrameHandler} */
  function receive(kind, _id, payload) {
    if (kind === Frame.script && !input) {
      input = command.run(payload.toString(), deliver);
      // A command need not read its input.
      input?.on("drain", resume).on("close", resume).on("error", resume);
    } else if (input?.writable) {
      if (payload.length === 0) input.end(resume);
      else if (!input.write(payload)) stream.pause();
    }
  }

  const read = frameReader(receive, MAX_SCRIPT_BYTES);
  stream.on("data", (chunk) => {
    try {
      read(chunk);
    } catch {
      stream.destroy();
    }
  });
  // The caller hangs up when it has the exit code, or when it is killed.
  stream.on("drain", command.resume).on("end", () => stream.destroy());
  stream.on("close", () => {
    command.stop();
    command.resume();
  });
}
