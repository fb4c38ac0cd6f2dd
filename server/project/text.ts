import { isMap, parseDocument } from "yaml";
import type { Table } from "@/server/base/tables";
import { decodeStrictly } from "@/server/contract/decode";

const FRONT_MATTER = /^\s*---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)/;
const MAX_FRONT_MATTER_CHARACTERS = 16_000;
const PLAIN_FIELD = /^([\w-]+):[ \t]+([^\s"'[{|>].*)$/gm;

/** A file as people save it, with plain line ends. `isGuessed`: it was not Unicode. Undefined for a binary file. */
export function decodeText(bytes: Uint8Array): { text: string; isGuessed: boolean } | undefined {
  const strict = decodeStrictly(bytes);
  const text = strict ?? new TextDecoder("windows-1252").decode(bytes);
  return text.includes("\0") ? undefined : { text: plainText(text), isGuessed: strict === undefined };
}

export function plainText(text: string): string {
  return text.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
}

/** `fields` is undefined when there is no front matter, and null when it is no YAML mapping. */
export function splitFrontMatter(text: string): { fields: Table | null | undefined; body: string } {
  // Text that is pasted from a web page has no-break spaces, which YAML does not take for spaces.
  const start = text.slice(0, MAX_FRONT_MATTER_CHARACTERS).replaceAll("\u00a0", " ");
  const [head, yaml] = FRONT_MATTER.exec(start) ?? [];
  if (head === undefined) return { fields: undefined, body: text };
  // People write "description: Use when: ...", which other tools accept and YAML does not.
  const quoted = (): string => yaml!.replace(PLAIN_FIELD, (_, key, value) => `${key}: ${JSON.stringify(value.trim())}`);
  const fields = mappingIn(yaml!) ?? mappingIn(quoted()) ?? null;
  return { fields, body: text.slice(head.length) };
}

/** Pages use this too, and base/tables.ts would bring them a stand-in for node:util that their content policy forbids. */
function mappingIn(yaml: string): Table | undefined {
  const document = parseDocument(yaml, { logLevel: "silent" });
  try {
    const isMapping = document.errors.length === 0 && (document.contents === null || isMap(document.contents));
    return isMapping ? ((document.toJS() ?? {}) as Table) : undefined;
  } catch (error) {
    // An alias that is unknown, or that multiplies.
    if (error instanceof ReferenceError) return undefined;
    throw error;
  }
}

/** What a document's front matter says against its being current, such as "superseded by ADR 7". */
export function supersessionOf(text: string): string | undefined {
  const entries = Object.entries(splitFrontMatter(plainText(text)).fields ?? {});
  const field = (name: RegExp): string =>
    [entries.find(([key]) => name.test(key))?.[1] || ""]
      .flat()
      .filter((each) => typeof each !== "object")
      .join();
  const [status, successor] = [field(/^status$/i), field(/^super[sc]eded[-_ ]?by$/i)];
  if (successor) return `superseded by ${successor}`;
  return /^(super[sc]eded|deprecated|obsolete|retired)\b/i.test(status) ? status : undefined;
}
