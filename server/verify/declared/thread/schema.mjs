import { parentPort, workerData } from "node:worker_threads";
import { Ajv } from "ajv";
import addFormats from "ajv-formats";
import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import { parse } from "yaml";

const MAX_ERRORS_A_FILE = 200;

/** @type {{ schemaText: string, isYaml: boolean, files: { path: string, text: string }[] }} */
const { schemaText, isYaml, files } = workerData;
/** @type {Set<string>} */
const ignored = new Set();

/** @returns {import("ajv").ValidateFunction} */
function compile() {
  const written = isYaml ? parse(schemaText) : JSON.parse(schemaText);
  if (typeof written !== "object" || !written || Array.isArray(written)) throw new Error("it is not an object");
  // An asynchronous validator answers with a promise, which would read as a pass.
  const { $schema: draft = "", $async: _async, ...schema } = written;
  const isDraft7 = /draft-0\d/.test(draft) || (!draft && JSON.stringify(schema).includes('"items":['));
  const note = (/** @type {unknown} */ message) => void ignored.add(String(message).replace(/^strict mode: /, ""));
  const ajv = new (isDraft7 ? Ajv : /2019/.test(draft) ? Ajv2019 : Ajv2020)({
    allErrors: true,
    ownProperties: true,
    strict: false,
    strictSchema: "log",
    logger: { log: note, warn: note, error: note },
  });
  addFormats(ajv);
  return ajv.compile(schema);
}

/**
 * @param {import("ajv").ValidateFunction} validate
 * @param {{ path: string, text: string }} file
 * @returns {string[]}
 */
function faultsOf(validate, { path, text }) {
  let value;
  try {
    value = JSON.parse(text);
  } catch (error) {
    return [`${path} is not JSON: ${/** @type {Error} */ (error).message}.`];
  }
  if (validate(value) === true) return [];
  return (validate.errors ?? []).slice(0, MAX_ERRORS_A_FILE).map(({ instancePath, message, params }) => {
    const detail =
      params.additionalProperty ?? params.unevaluatedProperty ?? params.allowedValues ?? params.allowedValue;
    return `${path}: ${instancePath || "the top level"} ${message}${detail === undefined ? "" : `: ${JSON.stringify(detail)}`}.`;
  });
}

/** @returns {{ unusable: string } | { faults: string[], ignored: string[] }} */
function validateAll() {
  let validate;
  try {
    validate = compile();
  } catch (error) {
    const { message, missingRef } = /** @type {Error & { missingRef?: string }} */ (error);
    return { unusable: missingRef ? `its $ref ${missingRef} is not inside it, and nothing is fetched` : message };
  }
  return { faults: files.flatMap((file) => faultsOf(validate, file)), ignored: [...ignored] };
}

parentPort?.postMessage(validateAll());
