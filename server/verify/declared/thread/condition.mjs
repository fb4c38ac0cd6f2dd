import { parentPort, workerData } from "node:worker_threads";
import { celEnvironment } from "../../../contract/kinds/cel.mjs";

/** @type {{ condition: string, data: { rows: object[] } | { status: number, headers: object, text: string } }} */
const { condition, data } = workerData;

/**
 * Maps, because CEL takes an object with a key named `constructor` for an unknown type.
 * @param {unknown} value
 * @returns {unknown}
 */
function toCel(value) {
  if (typeof value !== "object" || value === null) return value;
  return Array.isArray(value)
    ? value.map(toCel)
    : new Map(Object.entries(value).map(([key, each]) => [key, toCel(each)]));
}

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

/** @returns {{ holds: boolean, error?: string }} */
function evaluate() {
  const variables =
    "rows" in data
      ? { rows: toCel(data.rows) }
      : { status: BigInt(data.status), headers: toCel(data.headers), text: data.text, body: toCel(bodyOf(data.text)) };
  try {
    const value = celEnvironment("rows" in data ? "sql" : "http").evaluate(condition, variables);
    return typeof value === "boolean" ? { holds: value } : { holds: false, error: "It gives neither true nor false" };
  } catch (error) {
    const { summary, message } = /** @type {Error & { summary?: string }} */ (error);
    return { holds: false, error: summary ?? message };
  }
}

parentPort?.postMessage(evaluate());
