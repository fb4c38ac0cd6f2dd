import { decodeLeniently } from "@/server/base/decode";
import { MAX_ITEMS, MAX_LINE_LENGTH, Unreadable } from "./limits";

/* oxlint-disable no-control-regex */
const COLOUR = /\x1b\[[\d;?]{0,40}[A-Za-z]/g;
const CONTROL = /[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/g;

/** Invalid bytes read as U+FFFD, since a test may print anything into its report. */
export function decode(bytes: Uint8Array): string {
  const head = String.fromCharCode(...bytes.subarray(0, 100));
  const isLatin = /^<\?xml[^>]*encoding=["'](iso-8859-1|latin-?1|windows-1252)/i.test(head);
  return decodeLeniently(bytes, isLatin ? "windows-1252" : "utf-8");
}

/** With LF line ends, and no colour or other control characters. */
export function plain(text: string): string {
  return text.replace(COLOUR, "").replace(/\r\n?/g, "\n").replace(CONTROL, "");
}

/** The lines that are not blank, each short enough to match patterns against. */
export function linesOf(text: string): string[] {
  const lines: string[] = [];
  for (const [line] of text.matchAll(/[^\n]+/g)) {
    const trimmed = line.trimEnd();
    if (trimmed) lines.push(shorten(trimmed, MAX_LINE_LENGTH));
    if (lines.length > MAX_ITEMS) throw new Unreadable(`has more than ${MAX_ITEMS} lines`);
  }
  return lines;
}

/** Keeps both ends, and never half a surrogate pair. */
export function shorten(text: string, length: number): string {
  if (text.length <= length) return text;
  const half = Math.floor((length - 1) / 2);
  return `${text.slice(0, half).replace(/[\ud800-\udbff]$/, "")}…${text.slice(-half).replace(/^[\udc00-\udfff]/, "")}`;
}

export function indentOf(line: string): number {
  return line.length - line.trimStart().length;
}
