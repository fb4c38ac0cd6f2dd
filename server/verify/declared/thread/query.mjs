import { isIP, Socket } from "node:net";
import { parentPort, workerData } from "node:worker_threads";
import pg from "pg";

// On a thread, because the server may be the agent's code, and the client trusts what a server sends.

const MAX_ROWS = 1000;
const MAX_BYTES = 4 * 1024 * 1024;
const TIMEOUT_MS = 30_000;
const { INT8, NUMERIC, DATE, TIMESTAMP, TIMESTAMPTZ, INTERVAL, BYTEA } = pg.types.builtins;

/** @type {{ login: pg.ClientConfig, query: string, way: import("@/server/outbound/way").Passage }} */
const { login, query, way } = workerData;
const socket = new Socket();
const tooLarge = { problem: "the rows are over 4 MiB. Select less", lasting: true };

// The client's own connect would look the name up a second time.
const connect = socket.connect.bind(socket);
const addresses = way.kind === "direct" ? way.addresses.map((address) => ({ address, family: isIP(address) })) : [];
socket.connect = () =>
  way.kind === "socket"
    ? connect(way.path)
    : connect({
        ...way.target,
        host: login.host,
        autoSelectFamily: true,
        lookup: (_name, _options, answer) => process.nextTick(answer, null, addresses),
      });

/**
 * @param {number} type
 * @returns {(text: string) => unknown}
 */
function getTypeParser(type) {
  if (type === INT8) return (text) => (Number.isSafeInteger(Number(text)) ? Number(text) : BigInt(text));
  if (type === NUMERIC) return Number;
  return [DATE, TIMESTAMP, TIMESTAMPTZ, INTERVAL, BYTEA].includes(type) ? String : pg.types.getTypeParser(type);
}

/** @returns {Promise<{ rows: object[] } | import("../get").NoReply>} */
async function select() {
  const client = new pg.Client({
    ...login,
    // A function, so that the operator's ~/.pgpass is never read.
    password: () => String(login.password),
    stream: () => socket,
    connectionTimeoutMillis: TIMEOUT_MS,
    types: /** @type {pg.CustomTypesConfig} */ ({ getTypeParser }),
  });
  client.on("error", () => {});
  try {
    await client.connect();
    await client.query(`BEGIN READ ONLY; SET LOCAL statement_timeout = ${TIMEOUT_MS}; SET LOCAL TimeZone = 'UTC'`);
    // The extended protocol takes one statement, and a cursor takes only a query.
    await client.query(
      /** @type {pg.QueryConfig} */ ({ text: `DECLARE checked NO SCROLL CURSOR FOR ${query}`, queryMode: "extended" }),
    );
    const { rows } = await client.query(`FETCH ${MAX_ROWS + 1} FROM checked`);
    await client.query("ROLLBACK");
    await client.end();
    if (socket.bytesRead > MAX_BYTES) return tooLarge;
    return rows.length > MAX_ROWS
      ? { problem: `the query gives over ${MAX_ROWS} rows. Count them in SQL`, lasting: true }
      : { rows };
  } catch (error) {
    const { message, code = "" } = /** @type {Error & { code?: string }} */ (error);
    // Refused logins, writes, unsupported statements and bad syntax.
    return { problem: message || code, lasting: /^(28|25006|0A000|42601)/.test(code) };
  }
}

setInterval(() => socket.bytesRead > MAX_BYTES && parentPort?.postMessage(tooLarge), 10);
parentPort?.postMessage(await select());
