/** One way to read the text at a position: what it stands for, and where it ends. */
export type Reading = [meaning: string, end: number];

/** The characters at which text may stand for something other than itself, or be cut short. */
export const SPECIAL = "%\\&+\r\n…";

const NAMED: Record<string, string> = {
  amp: "&",
  lt: "<",
  gt: ">",
  quot: '"',
  apos: "'",
  sol: "/",
  plus: "+",
  equals: "=",
  nbsp: "\u00a0",
};
const CONTROLS: Record<string, string> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" };

const PERCENT = /%(?:25)?([\da-f]{2})/iy;
const BACKSLASH = /\\{1,4}(?:u([\da-fA-F]{4})|x([\da-fA-F]{2})|([bfnrt"'/]))/y;
const ENTITY = /&(?:amp;)?(?:#(\d{1,7})|#x([\da-f]{1,6})|([a-z]{2,6}));/iy;
const LINE_BREAK = /\r\n?|\n|(?:\\{1,2}r)?\\{1,2}n|(?:%0D)?%0A/iy;
const INDENT = /[ \t]{1,80}/y;

export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** The character itself, and whatever a URL, JSON or HTML escape there means, also when it was escaped twice. */
export function readingsAt(text: string, at: number): Reading[] {
  const character = text[at];
  if (character === undefined) return [];
  const itself: Reading = [character, at + 1];
  if (character === "+") return [itself, [" ", at + 1]];
  if (character === "%") return [itself, ...percentReadings(text, at)];
  if (character === "\\") return [itself, ...backslashReadings(text, at)];
  return character === "&" ? [itself, ...entityReadings(text, at)] : [itself];
}

/** Where the text goes on after a line break here, with or without the next line's indent or diff mark. */
export function resumptionsAt(text: string, at: number): number[] {
  const lineBreak = matchAt(LINE_BREAK, text, at);
  if (!lineBreak) return [];
  const start = at + lineBreak[0].length;
  const starts = text[start] === "+" || text[start] === "-" ? [start, start + 1] : [start];
  // Every blank may be the first that belongs to the secret.
  const indented = starts.flatMap((each) =>
    Array.from(matchAt(INDENT, text, each)?.[0] ?? "", (_, index) => each + index + 1),
  );
  // A lone carriage return, for a secret whose line feeds became CRLF.
  return [...starts, ...indented, ...(text[at] === "\r" ? [at + 1] : [])];
}

function percentReadings(text: string, at: number): Reading[] {
  const readings: Reading[] = text.startsWith("%25", at) ? [["%", at + 3]] : [];
  const bytes: number[] = [];
  for (let end = at; bytes.length < 4;) {
    const escape = matchAt(PERCENT, text, end);
    if (!escape) break;
    bytes.push(parseInt(escape[1] ?? "", 16));
    end += escape[0].length;
    const meaning = Buffer.from(bytes).toString();
    if (meaning === "+") readings.push([" ", end]);
    if (!meaning.includes("\ufffd")) return [...readings, [meaning, end]];
  }
  return readings;
}

function backslashReadings(text: string, at: number): Reading[] {
  const readings: Reading[] = text[at + 1] === "\\" ? [["\\", at + 2]] : [];
  if (text.startsWith("\\\\\\\\", at)) readings.push(["\\", at + 4]);
  const escape = matchAt(BACKSLASH, text, at);
  if (!escape) return readings;
  const [whole, unit, byte, letter = ""] = escape;
  const code = unit ?? byte;
  const meaning = code ? String.fromCharCode(parseInt(code, 16)) : (CONTROLS[letter] ?? letter);
  return [...readings, [meaning, at + whole.length]];
}

function entityReadings(text: string, at: number): Reading[] {
  const readings: Reading[] = text.startsWith("&amp;", at) ? [["&", at + 5]] : [];
  const entity = matchAt(ENTITY, text, at);
  if (!entity) return readings;
  const [whole, decimal, hex = "", name] = entity;
  const code = decimal ? Number(decimal) : parseInt(hex, 16);
  const named = name && Object.hasOwn(NAMED, name) ? NAMED[name] : undefined;
  const meaning = code <= 0x10ffff ? String.fromCodePoint(code) : named;
  return meaning ? [...readings, [meaning, at + whole.length]] : readings;
}
