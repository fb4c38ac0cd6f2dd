const MAX_WORD_CHARACTERS = 64;
const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}]+/gu;
const COMPOUND = /[\p{L}\p{M}\p{N}]+(?:[_.-]+[\p{L}\p{M}\p{N}]+)*/gu;
const JOINT = /[_.-]+|(?<=[\p{Ll}\p{N}])(?=\p{Lu}\p{Ll})|(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;

/**
 * Text as plain words, for Postgres to stem. Its own parser keeps a path or a dotted name whole. Here an identifier
 * gives its parts and itself, so `maxRetryCount`, `MAX_RETRY_COUNT` and "retry count" all meet.
 */
export function plainWords(text: string): string {
  const unaccented = text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC");
  const compounds = unaccented.replace(UNSPACED, (run) => ` ${pairsOf(run)} `).match(COMPOUND) ?? [];
  return compounds
    .flatMap((compound) => {
      const parts = compound.split(JOINT);
      return parts.length > 1 ? [...parts, parts.join("")] : parts;
    })
    .filter((word) => word.length <= MAX_WORD_CHARACTERS)
    .join(" ")
    .toLowerCase();
}

/** Scripts that are written with no spaces are searched by each two characters in a row. */
function pairsOf(run: string): string {
  const characters = Array.from(run);
  return characters.length === 1
    ? run
    : characters
        .slice(1)
        .map((next, index) => characters[index] + next)
        .join(" ");
}

/** All of a memory that a search should find it by. */
export function searchTextOf(memory: {
  text: string;
  reason?: string | null | undefined;
  topic?: string | null | undefined;
}): string {
  return [memory.text, memory.reason, memory.topic].filter(Boolean).join("\n");
}
