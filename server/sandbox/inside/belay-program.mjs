// `belay-program CMD [ARGS…]`, as an isolated check runs it: the command runs in the program's sandbox.
import { connect } from "node:net";
import { constants } from "node:os";
import { encodeFrame, Frame, frameReader, MAX_SCRIPT_BYTES } from "./frames.mjs";
import { quote } from "./quote.mjs";

/** As `env` and `timeout` report a failure of their own. */
const OWN_FAILURE = 125;
const BY_SIGNAL = 128;

const [path = "", ...words] = process.argv.slice(2);
const script = Buffer.from(`exec ${words.map(quote).join(" ")}`);
if (words.length === 0) fail("name a command, as in: belay-program node cli.js --help");
if (script.length > MAX_SCRIPT_BYTES) fail(`the command is over ${MAX_SCRIPT_BYTES} bytes. Pass its data on stdin.`);

const socket = connect(path);
let ended = false;
socket.write(encodeFrame(Frame.script, 0, script));
socket.on("data", frameReader(receive)).on("drain", () => process.stdin.resume());
socket.on("error", () => socket.destroy());
socket.on("close", () => ended || fail("the program's sandbox ended, or has too many connections open."));

const endInput = () => socket.write(encodeFrame(Frame.stdin, 0, Buffer.alloc(0)));
process.stdin.on(
  "data",
  (chunk) => socket.write(encodeFrame(Frame.stdin, 0, Buffer.from(chunk))) || process.stdin.pause(),
);
process.stdin.on("end", endInput).on("error", endInput);
for (const output of [process.stdout, process.stderr]) {
  output.on("drain", () => socket.resume()).on("error", () => process.exit(BY_SIGNAL + constants.signals.SIGPIPE));
}

/** @type {import("./frames.mjs").FrameHandler} */
function receive(kind, _id, payload) {
  if (kind !== Frame.exit) {
    if (!(kind === Frame.stdout ? process.stdout : process.stderr).write(payload)) socket.pause();
    return;
  }
  ended = true;
  /** @type {{ exitCode: number | null, signal: NodeJS.Signals }} */
  const { exitCode, signal } = JSON.parse(payload.toString());
  const code = exitCode ?? BY_SIGNAL + constants.signals[signal];
  process.stdout.write("", () => process.stderr.write("", () => process.exit(code)));
}

/**
 * @param {string} cause
 * @returns {never}
 */
function fail(cause) {
  console.error(`belay-program: ${cause}`);
  process.exit(OWN_FAILURE);
}
