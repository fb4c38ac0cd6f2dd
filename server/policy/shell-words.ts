import type { CommandArgument, WordPart } from "unbash";

/** A word whose value is only known at run time, apart from how it starts and ends. */
export interface OpenWord {
  start: string;
  end: string;
  /** It may become several words, or none. */
  many: boolean;
}

export type ShellWord = string | OpenWord;

export const ANY_WORDS: OpenWord = { start: "", end: "", many: true };

/** Fixed text, or a gap that is filled with one word, with file names or alternatives, or with any words at all. */
type Piece = { text: string } | { gap: "one" | "several" | "anything" };

export function shellWord(word: CommandArgument): ShellWord {
  if (word.type === "Assignment") return { start: word.name, end: "", many: false };
  if (!word.parts) return word.value;
  const pieces = word.parts.flatMap((part) => piecesOf(part, false));
  const gaps = pieces.flatMap((piece) => ("gap" in piece ? [piece.gap] : []));
  if (gaps.length === 0) return word.value;
  if (gaps.includes("anything")) return ANY_WORDS;
  const isGap = (piece: Piece): boolean => "gap" in piece;
  const join = (some: Piece[]): string => some.map((piece) => ("text" in piece ? piece.text : "")).join("");
  return {
    start: join(pieces.slice(0, pieces.findIndex(isGap))),
    end: join(pieces.slice(pieces.findLastIndex(isGap) + 1)),
    many: gaps.includes("several"),
  };
}

export function isKnown(word: ShellWord | undefined): word is string {
  return typeof word === "string";
}

/** As much of the word's start as is known. */
export function startOf(word: ShellWord): string {
  return isKnown(word) ? word : word.start;
}

/** The last name of a command word's path, when that much is known. */
export function programName(word: ShellWord): string | undefined {
  if (isKnown(word)) return word.slice(word.lastIndexOf("/") + 1);
  return !word.many && word.end.includes("/") ? programName(word.end) : undefined;
}

function piecesOf(part: WordPart, quoted: boolean): Piece[] {
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
    case "AnsiCQuoted":
      return [{ text: part.value }];
    case "DoubleQuoted":
    case "LocaleString":
      return part.parts.flatMap((child) => piecesOf(child, true));
    case "Glob":
    case "ExtendedGlob":
      return [{ gap: "several" }];
    case "BraceExpansion":
      return [{ gap: /[$`]/.test(part.text) ? "anything" : "several" }];
    case "ProcessSubstitution":
      return [{ text: "/dev/fd/" }, { gap: "one" }];
    case "SimpleExpansion":
    case "ParameterExpansion":
      return [{ gap: quoted && !part.text.includes("@") ? "one" : "anything" }];
    case "CommandExpansion":
    case "ArithmeticExpansion":
      return [{ gap: quoted ? "one" : "anything" }];
  }
}
