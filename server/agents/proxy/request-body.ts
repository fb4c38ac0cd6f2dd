import type { IncomingMessage } from "node:http";
import { promisify } from "node:util";
import { brotliDecompress, unzip } from "node:zlib";
import { codeOf } from "@/server/base/errors";
import { parseJson } from "@/server/base/json";
import { MAX_ARGUMENT_DEPTH, nestsTooDeeply } from "@/server/models/calls";
import { fields, type Fields } from "./json";
import { Refusal } from "./refusal";

const MAX_REQUEST_BYTES = 32 * 1024 * 1024;
/** Room for a call's arguments, at the depth that a conversation puts them. */
const MAX_REQUEST_DEPTH = 2 * MAX_ARGUMENT_DEPTH;

const DECODERS = new Map([
  ["gzip", promisify(unzip)],
  ["deflate", promisify(unzip)],
  ["br", promisify(brotliDecompress)],
]);

export interface RequestBody {
  bytes: Buffer<ArrayBuffer>;
  json: Fields;
}

/** Throws a `Refusal` for a body that Belay cannot read, and so cannot meter. */
export async function readRequestBody(request: IncomingMessage): Promise<RequestBody> {
  const chunks: Buffer[] = [];
  let size = 0;
  // It reads to the end, because a client that is still sending misses the answer.
  for await (const chunk of request as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size <= MAX_REQUEST_BYTES) chunks.push(chunk);
  }
  if (size > MAX_REQUEST_BYTES) throw tooLarge();
  const bytes = await decoded(Buffer.concat(chunks), request.headers["content-encoding"]?.toLowerCase());
  const json = parseJson(bytes.toString());
  if (json !== fields(json) || Array.isArray(json)) throw new Refusal("refused", "The body is not a JSON object.");
  if (nestsTooDeeply(json, 1 + MAX_ARGUMENT_DEPTH - MAX_REQUEST_DEPTH)) {
    throw new Refusal("refused", `The body is nested more than ${MAX_REQUEST_DEPTH} deep.`);
  }
  return { bytes, json: fields(json) };
}

async function decoded(bytes: Buffer<ArrayBuffer>, encoding: string = "identity"): Promise<Buffer<ArrayBuffer>> {
  if (encoding === "identity") return bytes;
  const unreadable = new Refusal("refused", "The body cannot be decoded. Send it plain, or as gzip, deflate or br.");
  const decode = DECODERS.get(encoding);
  if (!decode) throw unreadable;
  return decode(bytes, { maxOutputLength: MAX_REQUEST_BYTES }).catch((error: unknown) => {
    throw codeOf(error) === "ERR_BUFFER_TOO_LARGE" ? tooLarge() : unreadable;
  });
}

function tooLarge(): Refusal {
  return new Refusal("too_large", `The request is larger than ${MAX_REQUEST_BYTES / 1024 / 1024} MiB.`);
}
