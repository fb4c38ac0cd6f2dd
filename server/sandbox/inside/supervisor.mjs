// Runs inside a sandbox for a session's whole life and starts its commands. This folder is plain JavaScript that needs
// only Node, because it is handed to the sandbox as it is.
import { spawn } from "node:child_process";
import { closeSync, readdirSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { constants } from "node:os";
import { Duplex } from "node:stream";
import { serveCommand } from "./attached-command.mjs";
import { bridgeProxy, forwardPort, relayProxy } from "./bridge.mjs";
import { openDoor } from "./door.mjs";
import { dial, listen } from "./driving.mjs";
import { encodeFrame, Frame, PROXY_PORT } from "./frames.mjs";
import { OutputPipe } from "./output-pipe.mjs";
import { kill, killMarked, outlastMarked } from "./process-marks.mjs";
import { quote } from "./quote.mjs";
import { Streams } from "./streams.mjs";

/** @typedef {import("./frames.mjs").Start} Start */
/** @typedef {{ exitCode: number | null, signal: string | null }} Ending */

// Node reports death by a real-time signal as exit code 0, so the launcher reports the status, on its own stderr.
// The command's stderr is descriptor 4.
// Descriptors above it are ones that Belay itself inherited from whatever started it.
// Input, when there is any, comes on a socket. It is turned into a pipe, so that `cat /dev/stdin` works.
const LAUNCH = `
  for path in /dev/fd/*; do fd=\${path##*/}; [[ $fd == [0-4*] ]] || eval "exec $fd>&-"; done
  ulimit -S -x "$1" 2>/dev/null
  { ulimit -c 0; [[ $2 ]] && ulimit -u "$2"; [[ $3 ]] && ulimit -f "$3"; } 2>/dev/null; shift 3
  [[ -S /dev/fd/0 ]] && exec < <(exec 2>/dev/null 3>&- 4>&-; command -p cat)
  trap : HUP INT TERM
  (exec "$@" 2>&4 4>&-)
  echo "status $?" >&2`;
// Variables and script arrive on descriptor 3. An argument is limited to 128 KB and shows in the host's `ps`,
// and a file could be changed by a background job.
const READ_SCRIPT = `_script=$(command -p cat <&3) || exit 126; exec 3<&-; eval "$_script"; eval "unset _script; $_script"`;

// A container runtime passes no other descriptor on.
const channel = process.argv.includes("--stdio")
  ? Duplex.from({
      readable: new Socket({ fd: 0, writable: false }),
      writable: new Socket({ fd: 1, readable: false }),
    })
  : new Socket({ fd: 3 });
const streams = new Streams(send);
/** @type {Map<number, { pipes: OutputPipe[], pid: number | undefined, attached: boolean, stopping?: Promise<boolean> }>} */
const running = new Map();
/** @type {Set<number>} */
const groups = new Set();
/** @type {Start} */
let session;
let lastId = 0;
/** Counts down, apart from the ids that Belay gives. */
let acceptedId = 2 ** 32;
let partialLine = "";

// An agent that ends its own Node programs by name should not end this one.
process.title = "belay-supervisor";
// Without a listener, this signal opens Node's inspector on the loopback that commands share.
process.on("SIGUSR1", () => {});

channel.on("drain", () => running.forEach(({ attached }, id) => attached || resume(id)));
channel.on("close", shutDown);
channel.on("error", () => channel.destroy()).on("end", () => channel.destroy());
// Not node:readline, which from Node 24 also ends a line at U+2028, a character that JSON leaves as it is.
channel.setEncoding("utf8").on("data", (text) => {
  const lines = (partialLine + text).split("\n");
  partialLine = lines.pop() ?? "";
  for (const line of lines) {
    const request = /** @type {import("./frames.mjs").Request} */ (JSON.parse(line));
    if (request.type === "start") void start(request);
    else if (request.type === "run") run(request);
    else if (request.type === "stop") stop(request.id);
    else if (request.type === "listen") void offer(request);
    else if (request.type === "door")
      void openDoor(accept).then((port) => send(Frame.listening, 0, Buffer.from(`${port}`)));
    else if (request.type === "connect") void dial(streams.open(request.id), request.port);
    else if (request.type === "attach") attach(request);
    else streams.receive(request.kind, request.id, Buffer.from(request.base64, "base64"));
  }
});

/**
 * @param {Start} request
 * @returns {Promise<void>}
 */
async function start(request) {
  session = request;
  const { user, proxySocket, forwards } = request;
  if (user) {
    process.setgroups?.([]);
    process.setgid?.(user.gid);
    process.setuid?.(user.uid);
  }
  if (proxySocket && request.relaysProxy) await relayProxy(proxySocket, () => accept(PROXY_PORT));
  if (proxySocket) for (const target of forwards) await forwardPort(proxySocket, target);
  const proxyPort = proxySocket ? await bridgeProxy(proxySocket) : null;
  send(Frame.ready, 0, Buffer.from(JSON.stringify({ proxyPort })));
}

/**
 * @param {import("./frames.mjs").Listen} request
 * @returns {Promise<void>}
 */
async function offer(request) {
  const failure = await listen(request, accept).catch((/** @type {Error} */ error) => error.message);
  send(Frame.listening, 0, Buffer.from(failure ?? ""));
}

/**
 * @param {number} port
 * @returns {import("node:stream").Duplex} a new stream to Belay
 */
function accept(port) {
  send(Frame.accepted, --acceptedId, Buffer.from(`${port}`));
  return streams.open(acceptedId);
}

/**
 * @param {import("./frames.mjs").Attach} request
 * @returns {void}
 */
function attach({ id, env }) {
  serveCommand(streams.open(id), {
    run: (script, attachment) =>
      run({ type: "run", id, shell: ["/bin/sh"], script, env, separateStderr: true }, attachment),
    resume: () => resume(id),
    stop: () => stop(id),
  });
}

/**
 * @param {import("./frames.mjs").Run} request
 * @param {import("./attached-command.mjs").Deliver} [attachment] takes the place of the channel
 * @returns {import("./attached-command.mjs").Input} which only an attached command has
 */
function run({ id, shell, script, env, separateStderr, waitForJobs, maxFileBytes = session.maxFileBytes }, attachment) {
  lastId = Math.max(lastId, id);
  const deliver = attachment ?? ((kind, payload) => send(kind, id, payload));
  const openPipe = (/** @type {number} */ kind) =>
    new OutputPipe(`${session.pipeFolder}/${id}-${kind}`, (chunk) => deliver(kind, chunk));
  const stdout = openPipe(Frame.stdout);
  const stderr = separateStderr ? openPipe(Frame.stderr) : stdout;
  const pipes = [...new Set([stdout, stderr])];

  const command = [...shell, "-c", READ_SCRIPT];
  const limits = [session.firstMark + id, session.maxProcesses, maxFileBytes && Math.ceil(maxFileBytes / 1024)];
  const ulimits = limits.map((limit) => `${limit ?? ""}`);
  const child = spawn(session.launcher, ["--norc", "-c", LAUNCH, "launcher", ...ulimits, ...command], {
    cwd: session.workspace,
    env: /** @type {NodeJS.ProcessEnv} */ ({}),
    detached: true,
    stdio: [attachment ? "pipe" : "ignore", stdout.writeEnd, "pipe", "pipe", stderr.writeEnd],
  });
  pipes.forEach((pipe) => closeSync(pipe.writeEnd));
  running.set(id, { pipes, pid: child.pid, attached: Boolean(attachment) });
  if (child.pid) groups.add(child.pid);

  const variables = Object.entries(env).map(([name, value]) => `export ${quote(`${name}=${value}`)}\n`);
  const input = `${variables.join("")}_script=${quote(script)}`;
  const scriptChannel = /** @type {Socket} */ (child.stdio[3]);
  scriptChannel.on("error", () => scriptChannel.destroy()).end(input, () => scriptChannel.destroy());
  let report = "";
  child.stderr?.on("data", (chunk) => (report += chunk));
  child.on("close", async (_code, signal) => {
    const ending = endingOf(report, signal);
    const mark = session.firstMark + id;
    if (waitForJobs) await (ending.exitCode === 0 ? outlastMarked(mark) : killMarked(mark, mark));
    // When part of the command will not die, the whole sandbox has to go.
    if ((await running.get(id)?.stopping) === false) process.exit(1);
    running.delete(id);
    forgetEmptyGroups();
    pipes.forEach((pipe) => pipe.finish());
    deliver(Frame.exit, Buffer.from(JSON.stringify(ending)));
  });
  return child.stdin;
}

/**
 * @param {string} report the launcher's stderr: bash's notice when the shell was killed, then the status
 * @param {string | null} launcherSignal
 * @returns {Ending}
 */
function endingOf(report, launcherSignal) {
  const found = /status (\d+)\n$/.exec(report);
  if (!found) return { exitCode: null, signal: launcherSignal ?? "SIGKILL" };
  const status = Number(found[1]);
  const signal = found.index > 0 && Object.entries(constants.signals).find(([, number]) => number === status - 128);
  return signal ? { exitCode: null, signal: signal[0] } : { exitCode: status, signal: null };
}

/**
 * @param {number} id
 * @returns {void}
 */
function resume(id) {
  running.get(id)?.pipes.forEach((pipe) => pipe.resume());
}

/**
 * @param {number} id
 * @returns {void}
 */
function stop(id) {
  const command = running.get(id);
  if (!command?.pid) return;
  kill(-command.pid);
  command.stopping ??= killMarked(session.firstMark + id, session.firstMark + id);
}

/**
 * The id of an empty group may be given to another program.
 * @returns {void}
 */
function forgetEmptyGroups() {
  for (const group of groups) {
    try {
      process.kill(-group, 0);
    } catch {
      groups.delete(group);
    }
  }
}

/** @returns {Promise<void>} */
async function shutDown() {
  if (process.platform !== "linux") groups.forEach((group) => kill(-group));
  running.forEach((_command, id) => stop(id));
  if (lastId > 0) await killMarked(session.firstMark, session.firstMark + lastId);
  // With no sandbox, the handed-over settings lie there too, and a killed Belay cannot remove them.
  const names = session ? readdirSync(session.pipeFolder) : [];
  names.forEach((name) => rmSync(`${session.pipeFolder}/${name}`, { force: true, recursive: true }));
  process.exit(0);
}

/**
 * @param {number} kind
 * @param {number} id
 * @param {Uint8Array} payload
 * @returns {boolean} false when Belay has yet to catch up
 */
function send(kind, id, payload) {
  return channel.write(encodeFrame(kind, id, payload));
}
