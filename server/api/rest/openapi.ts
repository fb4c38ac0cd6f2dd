import { z } from "zod";
import { WEBHOOK_DATA } from "@/server/run/webhook-events";
import { jsonSchemaOf } from "./input-schema";
import { operations, type Operation } from "./operations";
import { travelsAsJson } from "./read-input";
import { branchesOf, COMPONENTS, type ResultSchemas, type Schema } from "./schema";

const refusalSchema = z.object({
  message: z.string().describe("What is wrong, and what to do."),
  error: z
    .object({ message: z.string(), code: z.int(), data: z.object({ code: z.string(), httpStatus: z.int() }) })
    .describe("The same, as tRPC gives it."),
});

const REFUSALS = {
  400: "Bad input.",
  401: "No valid token or sign-in.",
  403: "The role or the token does not allow it, or another site's page sent it.",
  404: "No such thing in your organisation.",
  409: "Not possible as things stand, such as a second answer.",
  413: "The request is too large.",
  415: "The body is not JSON.",
  429: "Too many requests.",
  431: "The URL and the headers are too large.",
  503: "Belay or its set-up failed.",
};

const STREAM_EVENTS = ["connected", "ping", "return", "serialized-error"];
const STREAM = `Server-sent events, each of which has this schema. An event with no name carries one item as JSON. \`connected\` opens the stream, \`ping\` keeps it open, \`return\` ends it and \`serialized-error\` is a refusal. Send the last event's id as Last-Event-ID to go on from it.`;

const json = (schema: Schema): object => ({ "application/json": { schema } });

/** OpenAPI 3.1 for every procedure. Inputs come from their zod schemas, and results from their types. */
export function openApiDocument(schemas: ResultSchemas, { version, url }: { version: string; url: string }): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const operation of operations()) {
    const result = schemas.results[operation.name] ?? {};
    (paths[operation.path] ??= {})[operation.method.toLowerCase()] = describe(operation, result);
  }
  const refusal = json({ $ref: `${COMPONENTS}Refusal` });
  return {
    openapi: "3.1.0",
    info: {
      title: "Belay",
      version,
      description: "Each operation is the tRPC procedure of its operationId. Results may gain fields.",
      license: { name: "Apache-2.0", identifier: "Apache-2.0" },
    },
    servers: [{ url }],
    security: [{ token: [] }],
    tags: [...new Set(operations().map(tagOf))].map((name) => ({ name })),
    paths,
    webhooks: Object.fromEntries(Object.entries(WEBHOOK_DATA).map(([type, data]) => [type, webhookOf(type, data)])),
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer", description: 'From "belay token create NAME".' } },
      responses: Object.fromEntries(
        Object.entries(REFUSALS).map(([status, description]) => [`Status${status}`, { description, content: refusal }]),
      ),
      schemas: { ...schemas.named, Refusal: jsonSchemaOf(refusalSchema) },
    },
  };
}

export function tagOf({ name }: Operation): string {
  return name.split(".")[0]!;
}

function describe(operation: Operation, result: Schema): object {
  const { name, meta, method, key, fields } = operation;
  const others = Object.entries(fields.properties).filter(([field]) => field !== key);
  const required = fields.required.filter((field) => field !== key);
  const body: Schema = {
    type: "object",
    properties: Object.fromEntries(others),
    required,
    additionalProperties: false,
  };
  const inPath = key === undefined ? [] : [{ name: key, in: "path", required: true, schema: fields.properties[key] }];
  const inQuery = others.map(([field, schema]) => queryParameter(field, schema, required.includes(field)));
  return {
    operationId: name,
    tags: [tagOf(operation)],
    summary: meta.summary,
    description: `Needs the role ${meta.needs ?? "owner"}${meta.reach === "installation" ? " in the first organisation" : ""}.`,
    "x-belay-role": meta.needs ?? "owner",
    parameters: method === "GET" ? [...inPath, ...inQuery] : inPath,
    ...(method === "POST" &&
      others.length > 0 && { requestBody: { required: required.length > 0, content: json(body) } }),
    responses: responsesOf(operation, result),
  };
}

function queryParameter(name: string, schema: Schema, required: boolean): object {
  if (travelsAsJson(schema)) return { name, in: "query", required, content: json(schema) };
  // A query has no way to say null. Leaving the field out does the same.
  const present = branchesOf(schema).filter(({ type }) => type !== "null");
  const isNullable = present.length < branchesOf(schema).length;
  return {
    name,
    in: "query",
    required,
    schema: !isNullable ? schema : present.length === 1 ? present[0] : { anyOf: present },
  };
}

function responsesOf({ type, method }: Operation, result: Schema): object {
  const statuses = Object.keys(REFUSALS).filter((status) => method === "POST" || !["413", "415"].includes(status));
  const refusals = statuses.map((status) => [status, { $ref: `#/components/responses/Status${status}` }]);
  if (type !== "subscription") {
    return { 200: { description: "The result.", content: json(result) }, ...Object.fromEntries(refusals) };
  }
  const item: Schema = { type: "string", contentMediaType: "application/json", contentSchema: result };
  const anyOf: Schema[] = [
    { type: "object", properties: { event: { enum: STREAM_EVENTS } }, required: ["event"] },
    { type: "object", properties: { id: { type: "string" }, data: item }, required: ["data"] },
  ];
  const content = { "text/event-stream": { schema: { anyOf } } };
  return { 200: { description: STREAM, content }, ...Object.fromEntries(refusals) };
}

function webhookOf(type: string, data: z.ZodObject): object {
  const url = z.string().nullable().describe("The page on which a person acts on it.");
  const message = z.object({ type: z.literal(type), timestamp: z.iso.datetime(), data: data.extend({ url }) });
  const headers = ["webhook-id", "webhook-timestamp", "webhook-signature"];
  return {
    post: {
      summary: data.description,
      security: [],
      parameters: headers.map((name) => ({ name, in: "header", required: true, schema: { type: "string" } })),
      requestBody: { required: true, content: json(jsonSchemaOf(message)) },
      responses: { "2XX": { description: "Delivered." }, 410: { description: "Belay turns the endpoint off." } },
    },
  };
}
