import { BelayError } from "@/server/base/errors";
import { MAX_SECRET_BYTES, MIN_SECRET_CHARACTERS } from "./limits";

/** Why a value cannot be a secret, if it cannot. It never quotes the value. */
export function faultOfValue(value: string): string | undefined {
  if (value === "") return "is empty";
  if (value.length < MIN_SECRET_CHARACTERS) {
    return `is shorter than ${MIN_SECRET_CHARACTERS} characters, so it could not be told from ordinary text`;
  }
  if (Buffer.byteLength(value) > MAX_SECRET_BYTES) return `is over the limit of ${MAX_SECRET_BYTES / 1024} KB`;
  return /[\0\p{Cs}]/u.test(value) ? "is not text. Encode it, for example in base64" : undefined;
}

/** The value without the white space, line ending or byte order mark that a file or a paste puts around it. */
export function checkedValue(written: string, what: string): string {
  const value = written.trim();
  const fault = faultOfValue(value);
  if (fault) throw new BelayError("bad_input", `The value of ${what} ${fault}.`);
  return value;
}
