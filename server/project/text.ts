import { type ErrorCode, isMap, parseDocument } from "yaml";
import { decodeStrictly, plainText } from "@/server/base/decode";
import type { Table } from "@/server/base/tables";

const FRONT_MATTER = /^\s*---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)/;
const MAX_FRONT_MATTER_CHARACTERS = 16_000;
const PLAIN_FIELD = /^([\w-]+):[ \t]+([^\s"'[{|>].*)$/gm;
const CAUSES: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: "is indented with a tab",
  DUPLICATE_KEY: "repeats a key",
  MISSING_CHAR: "or an earlier one lacks a colon, or a closing quote or bracket",
};

/** A file as people save it, with plain line ends. `isGuessed`: it was not Unicode. Undefined for a binary file. */
export function decodeText(bytes: Uint8Array): { text: string; isGuessed: boolean } | undefined {
  const strict = decodeStrictly(bytes);
  const text = strict ?? new TextDecoder("windows-1252").decode(bytes);
  return text.includes("\0") ? undefined : { text: plainText(text), isGuessed: strict === undefined };
}

export interface FrontMatter {
  /** Undefined when there is no front matter, and null when it is no YAML mapping. */
  fields: Table | null | undefined;
  body: string;
  /** With null: the line of the file and the cause, such as "line 3 is indented with a tab". */
  fault?: string;
}

export function splitFrontMatter(text: string): FrontMatter {
  // Text that is pasted from a web page has no-break spaces, which YAML does not take for spaces.
  const start = text.slice(0, MAX_FRONT_MATTER_CHARACTERS).replaceAll("\u00a0", " ");
  const [head, yaml] = FRONT_MATTER.exec(start) ?? [];
  if (head === undefined || yaml === undefined) return { fields: undefined, body: text };
  // People write "description: Use when: ...", which other tools accept and YAML does not.
  const quoted = (): string => yaml.replace(PLAIN_FIELD, (_, key, value) => `${key}: ${JSON.stringify(value.trim())}`);
  const body = text.slice(head.length);
  const asWritten = mappingIn(yaml);
  const { fields, offset, cause } = asWritten.fields ? asWritten : mappingIn(quoted());
  if (fields) return { fields, body };
  const line = `${head.slice(0, head.indexOf("---"))}\n${quoted().slice(0, offset)}`.split("\n").length;
  return { fields: null, body, fault: `line ${line} ${cause}` };
}

/** Pages use this too, and base/tables.ts would bring them a stand-in for node:util that their content policy forbids. */
function mappingIn(yaml: string): { fields?: Table; offset?: number; cause?: string } {
  const document = parseDocument(yaml, { logLevel: "silent", merge: true, prettyErrors: false });
  const [error] = document.errors;
  if (error) return { offset: error.pos[0], cause: CAUSES[error.code] ?? "has a fault in its indentation or quotes" };
  if (document.contents !== null && !isMap(document.contents)) return { offset: 0, cause: 'is not "key: value"' };
  try {
    return { fields: (document.toJS() ?? {}) as Table };
  } catch {
    return { offset: 0, cause: "or a later one has an alias that is unknown, multiplies or cannot be merged" };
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
