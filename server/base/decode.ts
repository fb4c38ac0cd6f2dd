// Every file that a person or a tool hands Belay becomes text here.

/** Without its byte-order mark. Undefined when it is neither UTF-8 nor UTF-16. */
export function decodeStrictly(bytes: Uint8Array): string | undefined {
  try {
    return new TextDecoder(encodingOf(bytes, 1), { fatal: true }).decode(bytes);
  } catch (error) {
    if (error instanceof TypeError) return undefined;
    throw error;
  }
}

/** Invalid bytes read as U+FFFD. `usual` is the encoding of whatever is not UTF-16. */
export function decodeLeniently(bytes: Uint8Array, usual: string = "utf-8"): string {
  // Such text may hold a stray NUL, so one zero byte proves nothing.
  const encoding = encodingOf(bytes, 2);
  return new TextDecoder(encoding === "utf-8" ? usual : encoding).decode(bytes);
}

/** With no byte-order mark, and with LF. */
export function plainText(text: string): string {
  return text.replace(/^\ufeff+/, "").replace(/\r\n?/g, "\n");
}

/** Whether a program read a UTF-16 file as if it were not, and passed the result on. */
export function isMisreadUtf16(text: string): boolean {
  return /^[\ufffdÿþ]{0,2}\0?([^\0]\0){2}/.test(text);
}

export const MISREAD_UTF16 = "was saved as UTF-16 and then read as UTF-8. Save it as UTF-8.";

/** With no byte-order mark, UTF-16 shows in the zero bytes of its first characters, which are ASCII. */
function encodingOf(bytes: Uint8Array, characters: 1 | 2): string {
  const [first, second, third, fourth] = bytes;
  if (first === 0xff && second === 0xfe) return "utf-16le";
  if (first === 0xfe && second === 0xff) return "utf-16be";
  if (second === 0 && (characters === 1 || (first && third && fourth === 0))) return "utf-16le";
  if (first === 0 && (characters === 1 || (second && third === 0 && fourth))) return "utf-16be";
  return "utf-8";
}
