import type { IncomingMessage } from "node:http";
import { TRPCError } from "@trpc/server";
import { decodeLeniently } from "@/server/base/decode";
import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { readBytes } from "../http/respond";
import { MAX_BODY_BYTES } from "../http/trpc-route";
import type { Operation } from "./operations";
import { branchesOf, schemaIn, type Schema } from "./schema";

type Input = Record<string, unknown>;

const NUMBER = /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i;

/** A procedure's input, from the path and the query or the body. The procedure's own schema then judges the values. */
export async function readInput(
  operation: Operation,
  segment: string | undefined,
  request: IncomingMessage,
  query: URLSearchParams,
): Promise<Input> {
  const { method, key } = operation;
  if (method === "POST" && query.size > 0) throw refusal("A POST takes its fields as JSON in the body, and no query.");
  const input = method === "GET" ? fromQuery(operation, query) : await fromBody(operation, request);
  return key === undefined ? input : { ...input, [key]: decoded(segment ?? "") };
}

/** A list of plain values repeats its name in a query. What is deeper than that is written as JSON. */
export function travelsAsJson(schema: Schema): boolean {
  return branchesOf(schema).some(
    ({ type, items }) =>
      type === "object" ||
      (type === "array" && branchesOf(schemaIn(items)).some((item) => item.type === "object" || item.type === "array")),
  );
}

function fromQuery(operation: Operation, query: URLSearchParams): Input {
  const entries = [...new Set(query.keys())].map((name) => {
    const schema = fieldOf(operation, name);
    const texts = query.getAll(name);
    const list = !travelsAsJson(schema) && branchesOf(schema).find(({ type }) => type === "array");
    if (list) return [name, texts.map((text) => valueOf(text, schemaIn(list.items)))];
    if (texts.length > 1) throw refusal(`${name}: give it once.`);
    return [name, travelsAsJson(schema) ? parsed(texts[0]!, name) : valueOf(texts[0]!, schema)];
  });
  return Object.fromEntries(entries);
}

/** Text that fits none of the field's types is passed on as it is, for the schema to explain. */
function valueOf(text: string, schema: Schema): unknown {
  const types = branchesOf(schema).map(({ type }) => type);
  if (types.includes("string")) return text;
  if (types.includes("boolean") && (text === "true" || text === "false")) return text === "true";
  return NUMBER.test(text) && (types.includes("number") || types.includes("integer")) ? Number(text) : text;
}

async function fromBody(operation: Operation, request: IncomingMessage): Promise<Input> {
  const text = decodeLeniently(await readBytes(request, MAX_BODY_BYTES));
  if (text === "") return {};
  if (!/^application\/json\s*(;|$)/i.test(request.headers["content-type"] ?? "")) {
    const message = 'Send the body as JSON, with "Content-Type: application/json".';
    throw new TRPCError({ code: "UNSUPPORTED_MEDIA_TYPE", message });
  }
  const body = parsed(text, "The request's body");
  if (typeof body !== "object" || body === null || Array.isArray(body)) {
    throw refusal("The request's body must be a JSON object.");
  }
  for (const name of Object.keys(body)) fieldOf(operation, name);
  return body as Input;
}

/** A misspelt filter or key would otherwise be dropped without a word. */
function fieldOf({ name: procedure, key, fields: { properties } }: Operation, name: string): Schema {
  if (name === key) throw refusal(`${name}: give it in the path alone.`);
  if (Object.hasOwn(properties, name)) return properties[name]!;
  const others = Object.keys(properties).filter((each) => each !== key);
  throw refusal(`${procedure} has no field "${oneLine(name, 60)}". It takes ${others.join(", ") || "none"}.`);
}

function parsed(text: string, what: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw refusal(`${what} is not JSON.`);
  }
}

function decoded(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    throw refusal("The id in the path is not percent-encoded UTF-8.");
  }
}

function refusal(message: string): BelayError {
  return new BelayError("bad_input", message);
}
