const HIDDEN =
  // oxlint-disable-next-line no-control-regex
  /[\u0000-\u0008\u000b-\u001f\u007f-\u009f\u00ad\u061c\u115f\u1160\u180e\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f\u3164\ufeff\uffa0\u{e0000}-\u{e007f}]/gu;

/** Emoji and some scripts need joiners and variation selectors. Next to ASCII letters, or in a row, they only hide. */
const NEEDLESS = /(?<=^|[ -~\n])[\u200c\u200d]+|(?<=[a-z])\p{Variation_Selector}+|\p{Variation_Selector}{2,}/giu;

/** Spells out control, direction and zero-width characters, which could otherwise redraw a terminal or reorder what is read. */
export function visible(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replace(HIDDEN, spelt)
    .replace(NEEDLESS, (run) => Array.from(run, spelt).join(""));
}

function spelt(character: string): string {
  const code = (character.codePointAt(0) ?? 0).toString(16);
  if (code.length > 4) return `\\u{${code}}`;
  return code.length <= 2 ? `\\x${code.padStart(2, "0")}` : `\\u${code.padStart(4, "0")}`;
}

/** The text on one line, cut to `limit` characters. */
export function oneLine(text: string, limit: number = Infinity): string {
  const characters = Array.from(visible(text).replace(/\s+/g, " ").trim());
  return characters.length > limit ? `${characters.slice(0, limit - 1).join("")}…` : characters.join("");
}
