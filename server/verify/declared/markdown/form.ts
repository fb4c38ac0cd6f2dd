import { type MarkdownCheck, REPEATED_WORDS } from "@/server/contract/kinds/markdown";
import { quoted } from "../findings";
import type { Document } from "./outline";

/** Chinese and Japanese have no spaces, so each of their characters counts as a word. */
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[^\s\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}—]+/gu;
const PLACEHOLDERS = [
  /\b(TODO|TBD|TBC|FIXME|XXX+|TKTK|PLACEHOLDER)\b/,
  /lorem ipsum|\{\{[^{}\n]{0,80}\}\}|\[(insert|your|add|placeholder|todo|tbd|citation needed)\b[^\]\n]{0,80}\]/i,
];

function wordsOf(text: string): string[] {
  const words = (text.match(WORD) ?? []).map((word) => word.replace(/[^\p{L}\p{M}\p{N}]/gu, "").toLowerCase());
  return words.filter(Boolean);
}

export function countWords({ blocks }: Document): number {
  return blocks.reduce((total, { text }) => total + wordsOf(text).length, 0);
}

export function formFaults(document: Document, check: MarkdownCheck): string[] {
  return [
    ...frontMatterFaults(document, check.frontMatter),
    ...(check.oneH1 ? headingFaults(document) : []),
    ...lengthFaults(document, check.words),
    ...(check.noPlaceholders ? placeholders(document) : []),
    ...(check.noRepeats ? repeats(document) : []),
  ];
}

function frontMatterFaults(
  { path, frontMatter, frontMatterKeys, frontMatterFault }: Document,
  keys: string[],
): string[] {
  if (keys.length === 0) return [];
  if (frontMatter === undefined)
    return [`${path}:1 has no front matter. Put ${keys.join(", ")} between two "---" lines.`];
  if (frontMatterFault) return [`${path}:1 has front matter that is not YAML: ${frontMatterFault}.`];
  return keys
    .filter((key) => !frontMatterKeys.includes(key))
    .map((key) => `${path}:1 has no "${key}" in its front matter.`);
}

function headingFaults({ path, h1Lines }: Document): string[] {
  if (h1Lines.length === 0) return [`${path} has no H1. Give it one title, after "# ".`];
  return h1Lines.slice(1).map((line) => `${path}:${line} is another H1. Start it with "## ".`);
}

function lengthFaults(document: Document, { min = 0, max = Infinity }: MarkdownCheck["words"]): string[] {
  const count = countWords(document);
  if (count < min) return [`${document.path} has ${count} words, and needs at least ${min}.`];
  return count > max ? [`${document.path} has ${count} words, and may have at most ${max}.`] : [];
}

function placeholders({ path, blocks, frontMatter = "" }: Document): string[] {
  return [{ line: 2, prose: frontMatter }, ...blocks].flatMap(({ line, prose }) =>
    PLACEHOLDERS.flatMap((pattern) => {
      const found = pattern.exec(prose);
      if (!found) return [];
      const at = line + prose.slice(0, found.index).split("\n").length - 1;
      return [`${path}:${at} has the placeholder ${quoted(found[0])}. Write the real text.`];
    }),
  );
}

function repeats({ path, blocks }: Document): string[] {
  const firstLines = new Map<string, number>();
  // Rows and footnotes repeat by their nature: the same values, the same source.
  const running = blocks.filter(({ kind, footnote }) => kind !== "tableRow" && footnote === undefined);
  return running.flatMap(({ line, text }) => {
    const words = wordsOf(text);
    let fault: string | undefined;
    for (let end = REPEATED_WORDS; end <= words.length; end++) {
      const passage = words.slice(end - REPEATED_WORDS, end).join(" ");
      const first = firstLines.get(passage);
      if (first === undefined) firstLines.set(passage, line);
      else fault ??= `${path}:${line} repeats ${quoted(passage, 120)} from line ${first}. Say it once.`;
    }
    return fault ?? [];
  });
}
