import { sha256 } from "@/server/base/digest";
import { oneLine } from "@/server/base/visible";

const MARK_CHARACTERS = 12;

/** Fences text from outside. The fence holds a digest of the text, so the text cannot hold the fence's end. */
export function asData(text: string, source: string): string {
  const tag = `untrusted-${sha256(text).slice(0, MARK_CHARACTERS)}`;
  return `<${tag} from=${JSON.stringify(oneLine(source, 200))}>\n${text}\n</${tag}>`;
}

/** Quotes text that is not Belay's own, so that a heading in it cannot pass for one of the brief's. */
export function enclosed(tag: string, text: string, source?: string): string {
  const inside = text.replace(new RegExp(`<(?=\\s*(?:/\\s*)?${tag}\\b)`, "gi"), "&lt;");
  const from = source === undefined ? "" : ` from=${JSON.stringify(oneLine(source))}`;
  return `<${tag}${from}>\n${inside}\n</${tag}>`;
}

export function holdsData(text: string): boolean {
  return text.includes("<untrusted-");
}
