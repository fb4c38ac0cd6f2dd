import { unescape } from "node:querystring";

/** A part of a secret is hidden by itself only when it is too long to be an ordinary word. */
const MIN_PART_CHARACTERS = 12;
const PEM_BOUNDARY = /^-----[A-Z ]+-----$/;

/** The texts that give a secret away. Escapes are not among them: `readings.ts` sees through those in any form. */
export function formsOf(secret: string): string[] {
  const forms = [secret, ...partsOf(secret)].flatMap((value) => {
    const bytes = Buffer.from(value);
    const hex = bytes.toString("hex");
    const wrapped = new Set([value, JSON.stringify(value).slice(1, -1), encodeURIComponent(bytes.toString())]);
    return [value, bytes.toString("latin1"), hex, hex.toUpperCase(), ...[...wrapped].flatMap(base64FormsOf)];
  });
  return [...new Set(forms)];
}

/** What is often shown alone: a line of a key file, the token after its scheme, the password of a URL. */
function partsOf(secret: string): string[] {
  const lines = secret.split("\n").map((line) => line.trim());
  const token = /^(?:Bearer|Basic|Token) +(\S+)$/i.exec(secret)?.[1] ?? "";
  const password = URL.canParse(secret) ? unescape(new URL(secret).password) : "";
  return [...lines.filter((line) => !PEM_BOUNDARY.test(line)), token, password].filter(
    (part) => part.length >= MIN_PART_CHARACTERS && part !== secret,
  );
}

/** Inside longer base64 the value starts at one of three offsets, and shares its outermost digits with its neighbours. */
function base64FormsOf(value: string): string[] {
  const bytes = Buffer.from(value);
  return [0, 1, 2].flatMap((offset) => {
    const shifted = Buffer.concat([Buffer.alloc(offset), bytes]);
    const [first, end] = [Math.ceil((offset * 8) / 6), Math.floor((shifted.length * 8) / 6)];
    return [shifted.toString("base64").slice(first, end), shifted.toString("base64url").slice(first, end)];
  });
}
