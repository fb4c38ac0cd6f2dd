import { Transform } from "node:stream";

/** Anything shorter would also be found by chance, and spoil packages. */
export const SHORTEST_MASKED = 8;

/** Overwrites secrets with as many asterisks, so that a stated length stays true. */
export class Mask {
  readonly #forms: Buffer[];

  constructor(secrets: string[]) {
    const forms = secrets
      .filter((secret) => secret.length >= SHORTEST_MASKED)
      .flatMap((secret) => [
        secret,
        encodeURIComponent(secret),
        JSON.stringify(secret).slice(1, -1),
        ...inBase64(secret),
      ]);
    this.#forms = [...new Set(forms)].map((form) => Buffer.from(form));
  }

  header(value: string): string {
    return this.#over(Buffer.from(value, "latin1")).toString("latin1");
  }

  /** Holds back the end of each chunk, where a secret may have begun. */
  stream(): Transform {
    const longest = Math.max(0, ...this.#forms.map(({ length }) => length));
    let held: Buffer = Buffer.of();
    return new Transform({
      transform: (chunk: Buffer, _encoding, done) => {
        const bytes = this.#over(Buffer.concat([held, chunk]));
        const safe = Math.max(0, bytes.length - longest);
        held = bytes.subarray(safe);
        done(null, bytes.subarray(0, safe));
      },
      flush: (done) => done(null, held),
    });
  }

  #over(bytes: Buffer): Buffer {
    for (const form of this.#forms) {
      for (let at = bytes.indexOf(form); at >= 0; at = bytes.indexOf(form, at + form.length)) {
        bytes.fill("*", at, at + form.length);
      }
    }
    return bytes;
  }
}

/** The characters that the secret alone decides, at each of the three places where it can start in a longer text. */
function inBase64(secret: string): string[] {
  return [0, 1, 2].map((shift) => {
    const bytes = Buffer.from(" ".repeat(shift) + secret);
    return bytes.toString("base64").slice(Math.ceil((shift * 4) / 3), Math.floor((bytes.length * 4) / 3));
  });
}
