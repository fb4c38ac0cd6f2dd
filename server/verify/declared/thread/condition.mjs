import { parentPort, workerData } from "node:worker_threads";
import { celEnvironment, evaluateCondition } from "../../../contract/kinds/cel.mjs";

/** @type {{ condition: string, data: { rows: object[] } | { status: number, headers: object, text: string } }} */
const { condition, data } = workerData;

/**
 * @param {string} text
 * @returns {unknown}
 */
function bodyOf(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

parentPort?.postMessage(
  "rows" in data
    ? evaluateCondition(celEnvironment("sql"), condition, { rows: data.rows })
    : evaluateCondition(celEnvironment("http"), condition, {
        status: BigInt(data.status),
        headers: data.headers,
        text: data.text,
        body: bodyOf(data.text),
      }),
);
