import type { TextFile } from "../reading";
import { onThread } from "../thread";

export const MAX_MARKDOWN_BYTES = 1024 * 1024;

export interface Link {
  url: string;
  line: number;
  isImage: boolean;
}

/** A stretch of running text. Code blocks have none. */
export interface Block {
  kind: "paragraph" | "heading" | "tableRow" | "html";
  line: number;
  /** What a reader sees. A tab ends each cell of a table's row. */
  text: string;
  /** Without inline code, and with HTML comments. */
  prose: string;
  links: Link[];
  /** The footnotes that it refers to. */
  cites: string[];
  /** The footnote that it is part of. */
  footnote?: string;
  /** The first line of the table that it is a row of. */
  table?: number;
}

export interface Outline {
  frontMatter: string | undefined;
  /** Those that have a value. */
  frontMatterKeys: string[];
  frontMatterFault?: string;
  blocks: Block[];
  /** Anchors that its HTML sets. */
  ids: string[];
  h1Lines: number[];
}

export type Document = Outline & { path: string };

export async function readDocuments(files: TextFile[], signal: AbortSignal): Promise<Document[]> {
  const texts = files.map(({ text }) => text);
  const outlines = await onThread<Outline[]>("outline", texts, { doing: "Parsing the Markdown", signal });
  return outlines.map((outline, index) => ({ ...outline, path: files[index]?.path ?? "" }));
}
