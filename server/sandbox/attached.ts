import type { Duplex } from "node:stream";
import { encodeFrame, Frame, frameReader, MAX_PAYLOAD_BYTES } from "./inside/frames.mjs";
import type { AttachedCommand, Attachment } from "./sandbox";
import { endingSchema } from "./supervisor-link";

/** Belay's own end of inside/attached-command.mjs. */
export function attachCommand(stream: Duplex, { script, onStdout, onStderr }: Attachment): AttachedCommand {
  let ending: Awaited<AttachedCommand["ended"]>;
  const read = frameReader((kind, _id, payload) => {
    if (kind === Frame.stdout) return onStdout(payload);
    if (kind === Frame.stderr) return onStderr(payload);
    ending = endingSchema.parse(JSON.parse(payload.toString()));
    stream.destroy();
  });
  stream.on("data", (chunk: Buffer) => {
    try {
      read(chunk);
    } catch {
      stream.destroy();
    }
  });
  stream.on("error", () => stream.destroy()).write(encodeFrame(Frame.script, 0, Buffer.from(script)));

  return {
    ended: new Promise((resolve) => stream.on("close", () => resolve(ending))),
    stop: () => void stream.destroy(),
    endInput: () => void (stream.writable && stream.write(encodeFrame(Frame.stdin, 0, new Uint8Array()))),
    write(bytes) {
      for (let at = 0; at < bytes.length && stream.writable; at += MAX_PAYLOAD_BYTES) {
        stream.write(encodeFrame(Frame.stdin, 0, bytes.subarray(at, at + MAX_PAYLOAD_BYTES)));
      }
      return stream.writableLength;
    },
  };
}
