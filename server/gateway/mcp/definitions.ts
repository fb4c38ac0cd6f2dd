import canonicalize from "canonicalize";
import { z } from "zod";
import { boundText } from "@/server/base/bounded-text";
import { sha256 } from "@/server/base/digest";
import { oneLine } from "@/server/base/visible";
import { argsSchema, type Args, type McpServer } from "@/server/contract/tools";
import { mapTexts, wellFormed } from "./json";
import { ServerFault } from "./link";

const MAX_TOOLS = 100;
const MAX_DEFINITION_BYTES = 64 * 1024;
const MAX_DESCRIPTION_BYTES = 4_000;
const COMBINERS = ["allOf", "anyOf", "oneOf"];
const PROSE = ["description", "title", "$comment"];

/** All that a server says about a tool and that a class depends on. */
const definitionSchema = z.object({
  name: z.string().min(1).max(500),
  title: z.string().optional().catch(undefined),
  description: z.string().optional().catch(undefined),
  inputSchema: argsSchema.catch({}),
  outputSchema: argsSchema.optional().catch(undefined),
  annotations: argsSchema.optional().catch(undefined),
});
export type Definition = z.infer<typeof definitionSchema>;

/** The tools to offer, by name, so that a server's order does not matter. What is no tool at all is skipped. */
export function definitionsIn(listed: unknown[], only: string[], redact: (text: string) => string): Definition[] {
  const wanted = listed
    .flatMap((entry) => definitionSchema.safeParse(entry).data ?? [])
    .filter(({ name }) => only.length === 0 || only.includes(name));
  if (wanted.length > MAX_TOOLS) {
    throw new ServerFault(`it has ${wanted.length} tools, and ${MAX_TOOLS} is the most. List those you need in "only"`);
  }
  if (wanted.length === 0 && only.length > 0) {
    const names = listed.flatMap((entry) => definitionSchema.safeParse(entry).data?.name ?? []);
    throw new ServerFault('it has none of the tools in "only"', names.join(", "));
  }
  const byName = new Map<string, Definition>();
  for (const written of wanted) {
    const definition = mapTexts(written, (text) => wellFormed(redact(text)));
    const refuse = (what: string): ServerFault =>
      new ServerFault(`${what}. Leave it out with "only"`, oneLine(redact(written.name), 80));
    if (!definition || Buffer.byteLength(JSON.stringify(definition)) > MAX_DEFINITION_BYTES) {
      throw refuse("a tool's definition is over 64 KiB or nested over 64 deep");
    }
    // Of two definitions, the server might act on the one that nobody saw.
    const twin = byName.get(definition.name);
    if (twin && textOf(twin) !== textOf(definition)) throw refuse("it defines a tool twice");
    byName.set(definition.name, definition);
  }
  return [...byName.values()].toSorted((a, b) => (a.name < b.name ? -1 : 1));
}

/** The same text for the same value, whatever the order of its keys. */
export function textOf(value: unknown): string {
  return canonicalize(JSON.parse(JSON.stringify(value))) as string;
}

export function digestOf(...parts: unknown[]): string {
  return sha256(textOf(parts));
}

/** What the model is told. No words reach it that came after the accepted definition. */
export function describe(seen: Definition, accepted: Definition): { description: string; input: Args } {
  const isSame = textOf(seen.inputSchema) === textOf(accepted.inputSchema);
  return {
    description: boundText(accepted.description || accepted.title || accepted.name, MAX_DESCRIPTION_BYTES),
    input: forProviders(isSame ? seen.inputSchema : withoutProse(seen.inputSchema)),
  };
}

function withoutProse(schema: Args): Args {
  const isProse = (key: string, value: unknown): boolean => PROSE.includes(key) && typeof value === "string";
  return JSON.parse(JSON.stringify(schema, (key, value: unknown) => (isProse(key, value) ? undefined : value))) as Args;
}

/** Providers want an object with `properties`, and no alternatives at the top. The server still checks what is lost here. */
function forProviders(schema: Args): Args {
  const objectOf = (value: unknown): Args => argsSchema.safeParse(value).data ?? {};
  const branches = COMBINERS.flatMap((key) => schema[key]).map(objectOf);
  const properties = [...branches, schema].flatMap((each) => Object.entries(objectOf(each.properties)));
  const dropped = [...COMBINERS, "not", "enum", "const", "$id"];
  const kept = Object.entries(schema).filter(([key]) => !dropped.includes(key));
  // Where branches disagree on an argument, each of their forms is allowed.
  const forms = new Map<string, unknown[]>();
  for (const [name, form] of properties) forms.set(name, [...(forms.get(name) ?? []), form]);
  const merged = [...forms].map(([name, each]) => [name, each.length === 1 ? each[0] : { anyOf: each }]);
  return { ...Object.fromEntries(kept), type: "object", properties: Object.fromEntries(merged) };
}

export function behaviourOf({ each, behaviour }: McpServer, remoteName: string): McpServer["behaviour"] {
  return (Object.hasOwn(each, remoteName) ? each[remoteName] : undefined) ?? behaviour;
}

/** A digest of all that decides what a call of the tool does. */
export function definitionOf(server: McpServer, seen: Definition): string {
  return digestOf(server.transport, seen, behaviourOf(server, seen.name));
}
