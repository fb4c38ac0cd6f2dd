const WORD = /\p{Lu}?[\p{Ll}\p{M}]+|(?:\p{Lu}\p{M}*)+(?![\p{Ll}\p{M}])|\p{N}+|[\p{L}\p{M}]/gu;
const MASK = "[…]";

const plain = (word: string): string => word.normalize("NFKD").toLowerCase();
const keyOf = (name: string): string => (name.match(WORD) ?? []).map(plain).join("");

/** Finds the names of held-out cases in text: as whole words, in any letter case, with any separator or none. */
export class HeldOutNames {
  /** Whether each is held out. A held-in name is known too, since it may have a held-out one as its start. */
  readonly #names: Map<string, boolean>;
  readonly #longest: number;

  constructor(heldOut: string[], heldIn: string[]) {
    this.#names = new Map(heldIn.map((name) => [keyOf(name), false]));
    for (const name of heldOut) this.#names.set(keyOf(name), true);
    this.#longest = Math.max(0, ...[...this.#names.keys()].map(({ length }) => length));
  }

  areIn(text: string): boolean {
    return this.mask(text) !== text;
  }

  mask(text: string): string {
    const words = [...text.matchAll(WORD)].map(({ 0: word, index }) => ({
      plain: plain(word),
      start: index,
      end: index + word.length,
    }));
    let [masked, copied] = ["", 0];
    for (let first = 0; first < words.length; first++) {
      let found: { last: number; isHeldOut: boolean } | undefined;
      for (let last = first, key = ""; last < words.length && key.length < this.#longest; last++) {
        key += words[last]!.plain;
        if (this.#names.has(key)) found = { last, isHeldOut: this.#names.get(key)! };
      }
      if (!found) continue;
      if (found.isHeldOut) {
        masked += text.slice(copied, words[first]!.start) + MASK;
        copied = words[found.last]!.end;
      }
      first = found.last;
    }
    return masked + text.slice(copied);
  }
}
