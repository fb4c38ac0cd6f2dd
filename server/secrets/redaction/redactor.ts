import { isUtf8 } from "node:buffer";
import { MIN_SECRET_CHARACTERS } from "../limits";
import { formsOf } from "./forms";
import { CUT, endOfMatch, endOfRemnant, IS_SPECIAL } from "./match";
import { matchAt, readingsAt, SPECIAL } from "./readings";

export const MARK = "[secret]";
/** The second half of an escape may lie between a cut and the first whole character after it. */
const HALF_ESCAPE = /[\w#%;\\]{0,11}/y;

/** A stretch of text that spells the secret `name`. */
export interface Find {
  start: number;
  end: number;
  name: string;
}

interface Form {
  text: string;
  name: string;
}

/** Finds the secrets that it has learnt, and never forgets one. */
export class Redactor {
  readonly #values = new Set<string>();
  readonly #forms: Form[] = [];
  readonly #byFirst = new Map<string, Form[]>();
  /** Which pairs of characters can begin a form. Nearly every position of a text is ruled out by this one look. */
  readonly #pairs = new Uint8Array(0x10000);

  get isEmpty(): boolean {
    return this.#values.size === 0;
  }

  learn(name: string, value: string): void {
    if (value.length < MIN_SECRET_CHARACTERS || this.#values.has(value)) return;
    this.#values.add(value);
    for (const text of formsOf(value)) {
      const first = text.charAt(0);
      const forms = this.#byFirst.get(first) ?? [];
      forms.push({ text, name });
      this.#forms.push({ text, name });
      this.#byFirst.set(first, forms);
      for (const second of text.charAt(1) + SPECIAL) this.#pairs[pairAt(first + second, 0)] = 1;
    }
  }

  /** In order of their starts. They may overlap. */
  find(text: string): Find[] {
    if (this.isEmpty || text.length < MIN_SECRET_CHARACTERS) return [];
    const finds = [...this.#wholeOrCutShort(text), ...this.#afterCuts(text)];
    return finds.filter((find) => !isWithinMark(text, find)).toSorted((a, b) => a.start - b.start);
  }

  /** `replace` is given each stretch that has to go, and where it starts. */
  redact(text: string, replace: (stretch: string, start: number) => string = () => MARK): string {
    const merged: Find[] = [];
    for (const find of this.find(text)) {
      const last = merged.at(-1);
      if (last && find.start < last.end) last.end = Math.max(last.end, find.end);
      else merged.push(find);
    }
    let [redacted, done] = ["", 0];
    for (const { start, end } of merged) {
      redacted += text.slice(done, start) + replace(text.slice(start, end), start);
      done = end;
    }
    return redacted + text.slice(done);
  }

  /** Every other byte is kept, whatever the file's encoding. */
  redactBytes(bytes: Uint8Array): Uint8Array {
    if (this.isEmpty) return bytes;
    const { text, encoding } = textOf(bytes);
    return Buffer.from(this.redact(text), encoding);
  }

  #wholeOrCutShort(text: string): Find[] {
    const finds: Find[] = [];
    const pairs = this.#pairs;
    const foundUpTo = new Map<Form, number>();
    for (let start = 0; start < text.length - 1; start++) {
      const isSpecial = IS_SPECIAL[text.charCodeAt(start)];
      if (!isSpecial && !pairs[pairAt(text, start)]) continue;
      for (const [meaning] of readingsAt(text, start)) {
        for (const form of this.#byFirst.get(meaning.charAt(0)) ?? []) {
          const end = start < (foundUpTo.get(form) ?? 0) ? undefined : endOfMatch(form.text, 0, text, start);
          if (end === undefined) continue;
          finds.push({ start, end, name: form.name });
          foundUpTo.set(form, end);
        }
      }
    }
    return finds;
  }

  #afterCuts(text: string): Find[] {
    const finds: Find[] = [];
    for (const cut of text.matchAll(CUT)) {
      const start = cut.index + cut[0].length;
      const skippable = matchAt(HALF_ESCAPE, text, start)?.[0].length ?? 0;
      for (let at = start; at <= start + skippable; at++) {
        for (const [meaning] of readingsAt(text, at)) {
          for (const form of this.#forms) {
            const end = endOfRemnant(form.text, meaning, text, at);
            if (end !== undefined) finds.push({ start, end, name: form.name });
          }
        }
      }
    }
    return finds;
  }
}

/** Bytes as text that gives the same bytes back. */
export function textOf(bytes: Uint8Array): { text: string; encoding: BufferEncoding } {
  const encoding = isUtf8(bytes) ? "utf8" : "latin1";
  return { text: Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString(encoding), encoding };
}

function pairAt(text: string, at: number): number {
  return ((text.charCodeAt(at) & 0xff) << 8) | (text.charCodeAt(at + 1) & 0xff);
}

/** So that redacting twice changes nothing more. */
function isWithinMark(text: string, { start, end }: Find): boolean {
  return end - start <= MARK.length && text.slice(Math.max(0, end - MARK.length), start + MARK.length).includes(MARK);
}
