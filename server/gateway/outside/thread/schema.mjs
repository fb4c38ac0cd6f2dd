import { Ajv } from "ajv";
import addFormats from "ajv-formats";
import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";

const MAX_CACHED_SCHEMAS = 200;
const MAX_FAULTS = 100;

/** @type {Map<string, import("ajv").ValidateFunction | string>} The least recently used first. Text says why not. */
const compiled = new Map();

/**
 * Many servers write patterns that compile only without the `u` flag, such as `[\w-\.]`.
 * @param {string} pattern
 * @param {string} flags
 * @returns {RegExp}
 */
function toRegExp(pattern, flags) {
  try {
    return new RegExp(pattern, flags);
  } catch {
    return new RegExp(pattern);
  }
}

/**
 * @param {string} schemaText
 * @returns {import("ajv").ValidateFunction | string}
 */
function compile(schemaText) {
  // An asynchronous validator answers with a promise, which would read as a pass.
  const { $schema: draft = "", $async: _async, ...schema } = JSON.parse(schemaText);
  const isDraft7 = /draft-0\d/.test(draft) || (!draft && schemaText.includes('"items":['));
  // One validator a schema, so that no server's `$id` is seen by another's `$ref`.
  const ajv = new (isDraft7 ? Ajv : /2019/.test(draft) ? Ajv2019 : Ajv2020)({
    allErrors: true,
    ownProperties: true,
    strict: false,
    validateSchema: false,
    meta: false,
    logger: false,
    code: { regExp: Object.assign(toRegExp, { code: "toRegExp" }) },
  });
  addFormats(ajv);
  ajv.removeKeyword("id");
  try {
    return ajv.compile(schema);
  } catch (error) {
    const { message, missingRef } = /** @type {Error & { missingRef?: string }} */ (error);
    return missingRef ? `its $ref ${missingRef} is not inside it, and nothing is fetched` : message;
  }
}

/**
 * @param {unknown} args
 * @param {string} schemaText
 * @returns {{ unusable: string } | { faults: string[] }}
 */
export function faultsBySchema(args, schemaText) {
  const validate = compiled.get(schemaText) ?? compile(schemaText);
  compiled.delete(schemaText);
  compiled.set(schemaText, validate);
  if (compiled.size > MAX_CACHED_SCHEMAS) compiled.delete(compiled.keys().next().value ?? "");
  if (typeof validate === "string") return { unusable: validate };
  if (validate(args) === true) return { faults: [] };
  const faults = (validate.errors ?? []).slice(0, MAX_FAULTS).map(({ instancePath, message, params }) => {
    const place = instancePath.slice(1).replaceAll("/", ".").replaceAll("~1", "/").replaceAll("~0", "~");
    const detail =
      params.additionalProperty ?? params.unevaluatedProperty ?? params.allowedValues ?? params.allowedValue;
    return `${place ? `${place}:` : "They"} ${message}${detail === undefined ? "" : `: ${JSON.stringify(detail)}`}`;
  });
  return { faults: faults.length > 0 ? faults : ["They do not match the schema"] };
}
