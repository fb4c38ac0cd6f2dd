import { randomInt } from "node:crypto";

const NAME_LENGTH = 14;

/** The names of one file's canaries, in the order in which they are written. */
export interface Names {
  first: string;
  failing: string;
  last: string;
}

/** What a language makes of one test file. */
export interface Texts {
  appended: string;
  alone: string;
  /** The file has no runner, so nothing reports a test that passes. */
  isScript?: boolean;
}

/** An identifier in every language. Go needs the capital, and equal lengths keep one name out of another. */
export function randomName(): string {
  const letters = Array.from({ length: NAME_LENGTH }, (_, index) => (index === 0 ? 65 : 97) + randomInt(26));
  return String.fromCharCode(...letters);
}
