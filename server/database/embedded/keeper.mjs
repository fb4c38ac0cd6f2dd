// The process that runs the embedded Postgres for as long as anyone uses it.
//
// Each user holds a connection, which the kernel closes however that user ends. The keeper sends one line on it:
// "ready", or "failed" and the cause. A user leaves by ending its side, and the keeper ends the other side once
// nothing is left to wait for.
//
// It starts in the database's folder, with its first user on descriptor 3 and the keeper's lock on descriptor 4.
import { rmSync } from "node:fs";
import { createServer, Socket } from "node:net";
import { startPostgres } from "./cluster.mjs";

const SOCKET = "keeper.sock";

const [programs = ""] = process.argv.slice(2);
/** @type {Set<Socket>} */
const users = new Set();
/** @type {import("./cluster.mjs").RunningPostgres | undefined} */
let postgres;
let stopping = false;

rmSync(SOCKET, { force: true });
const listener = createServer({ allowHalfOpen: true }, admit).listen(SOCKET);
admit(new Socket({ fd: 3, allowHalfOpen: true }));
for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, stop);
keepRunning().catch(fail);

/** @returns {Promise<void>} */
async function keepRunning() {
  for (;;) {
    postgres = await startPostgres(programs, process.cwd());
    for (const user of users) user.write("ready\n");
    await postgres.ended;
    if (stopping) return;
    postgres = undefined;
  }
}

/**
 * @param {Socket} user
 * @returns {void}
 */
function admit(user) {
  users.add(user);
  for (const event of ["end", "error"]) user.on(event, () => release(user));
  user.resume();
  if (postgres) user.write("ready\n");
}

/**
 * @param {Socket} user
 * @returns {void}
 */
function release(user) {
  users.delete(user);
  if (users.size > 0) user.destroy();
  else void stop();
}

/** @returns {Promise<void>} */
async function stop() {
  if (stopping) return;
  stopping = true;
  // Whoever comes now finds no socket, waits for the lock, and starts the next keeper.
  listener.close();
  await postgres?.stop();
  // A server that is still being made or started is tethered to this process.
  exit();
}

/**
 * @param {Error} error
 * @returns {void}
 */
function fail(error) {
  listener.close();
  for (const user of users) user.write(`failed ${error.message.replaceAll("\n", " ")}\n`);
  exit();
}

/** @returns {void} */
function exit() {
  // One more turn of the loop lets pending writes out.
  setImmediate(() => process.exit());
}
