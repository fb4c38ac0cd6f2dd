import { quote } from "./findings";
import { Refusal } from "./scalar";

/** The kind of a contract that names none. */
export const GENERAL_KIND = "general";

/** A kind of work is read in any letter case. */
export function readWorkKind(text: string): string | Refusal {
  const kind = text.trim().toLowerCase();
  if (/^[a-z\d][a-z\d_-]{0,39}$/.test(kind)) return kind;
  return new Refusal(`${quote(text)} is not a kind of work. Use up to 40 letters, digits, "-" and "_", such as docs.`);
}
