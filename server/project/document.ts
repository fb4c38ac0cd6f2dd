import { plainText } from "@/server/base/decode";
import { oneLine } from "@/server/base/visible";
import { nameFrom } from "./skill";
import { splitFrontMatter, supersessionOf } from "./text";

export const DOCUMENT_STATUSES = ["draft", "current", "superseded"] as const;
export type DocumentStatus = (typeof DOCUMENT_STATUSES)[number];

export const MAX_DOCUMENTS = 500;
export const MAX_DOCUMENT_BYTES: number = 256 * 1024;
export const MAX_LABEL_CHARACTERS = 200;

const DRAFT = /^(draft|proposed|wip|in[- ]review)\b/i;
const CURRENT = /^(current|accepted|approved|active|published|final)\b/i;

export interface WrittenDocument {
  name: string;
  body: string;
  title?: string | undefined;
  owner?: string | undefined;
  status?: DocumentStatus | undefined;
  supersededBy?: string | undefined;
}

export type ParsedDocument = { ok: true; document: WrittenDocument } | { ok: false; problem: string };

/** What is `given` outranks the front matter, and that outranks the first heading. */
export function parseDocument(text: string, given: Omit<WrittenDocument, "body">): ParsedDocument {
  const refuse = (problem: string): ParsedDocument => ({ ok: false, problem });
  if (new TextEncoder().encode(text).length > MAX_DOCUMENT_BYTES) {
    return refuse(`The document is over the limit of ${MAX_DOCUMENT_BYTES / 1024} KiB. Split it.`);
  }
  const { fields, body, fault } = splitFrontMatter(plainText(text));
  if (fields === null)
    return refuse(`What lies between the first two "---" lines is not a YAML mapping: ${fault}. Correct or remove it.`);
  if (body.trim() === "") return refuse("The document has no text. Write some.");
  const field = (name: RegExp): string | undefined => {
    const value = Object.entries(fields ?? {}).find(([key]) => name.test(key))?.[1];
    return label(
      [value]
        .flat()
        .filter((each) => /^(string|number)$/.test(typeof each))
        .join(", "),
    );
  };
  const written = field(/^status$/i);
  const status = given.status ?? (supersessionOf(text) ? "superseded" : statusOf(written));
  if (written && !status) return refuse(`The status "${written}" is not one of: ${DOCUMENT_STATUSES.join(", ")}.`);
  const successor = field(/^super[sc]eded[-_ ]?by$/i)?.replace(/\.md$/i, "");
  const document = {
    name: given.name,
    body: `${body.replace(/^\s*\n/, "").trimEnd()}\n`,
    title: label(given.title) ?? field(/^title$/i) ?? label(/^\s*#{1,6}[ \t]+(.+)/.exec(body)?.[1]),
    owner: label(given.owner) ?? field(/^owners?$/i),
    status,
    supersededBy: (successor && nameFrom(successor)) || undefined,
  };
  return { ok: true, document };
}

function statusOf(written: string = ""): DocumentStatus | undefined {
  return DRAFT.test(written) ? "draft" : CURRENT.test(written) ? "current" : undefined;
}

function label(text: string = ""): string | undefined {
  return oneLine(text, MAX_LABEL_CHARACTERS).trim() || undefined;
}
