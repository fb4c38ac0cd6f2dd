import { isUtf8 } from "node:buffer";

/** A name or relative path with one character for each byte, so that names in any encoding survive. "" is the root. */
export type RawPath = string;

// A byte that is not UTF-8 is shown as U+EF00 plus its value. Unlike a lone surrogate, that is valid in JSON and Postgres.
const ESCAPE_BASE = 0xef00;
const ESCAPED_BYTE = /[\uef80-\uefff]/;
const NOT_ASCII = /[\u0080-\uffff]/;

export function toRaw(path: string): RawPath {
  if (!NOT_ASCII.test(path)) return path;
  let raw = "";
  for (const character of path) {
    raw += ESCAPED_BYTE.test(character)
      ? String.fromCharCode(character.charCodeAt(0) - ESCAPE_BASE)
      : Buffer.from(character).toString("latin1");
  }
  return raw;
}

export function fromRaw(raw: RawPath): string {
  if (!NOT_ASCII.test(raw)) return raw;
  const bytes = rawBytes(raw);
  let path = "";
  for (let at = 0; at < bytes.length;) {
    const lead = raw.charCodeAt(at);
    const sequence = bytes.subarray(at, at + (lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : lead >= 0xc0 ? 2 : 1));
    const plain = isUtf8(sequence) && !ESCAPED_BYTE.test(sequence.toString());
    path += plain ? sequence.toString() : String.fromCharCode(ESCAPE_BASE + lead);
    at += plain ? sequence.length : 1;
  }
  return path;
}

export function rawBytes(raw: RawPath): Buffer {
  return Buffer.from(raw, "latin1");
}

/** For a message, which stays on one line whatever the path holds. */
export function quotePath(raw: RawPath): string {
  return JSON.stringify(fromRaw(raw) || ".");
}

export function namesOf(path: RawPath): RawPath[] {
  return path.split("/").filter((name) => name !== "" && name !== ".");
}

/** A caller's relative path in the form that trees use. */
export function treePath(path: string): RawPath {
  return namesOf(toRaw(path)).join("/");
}

export function childPath(parent: RawPath, name: RawPath): RawPath {
  return parent === "" ? name : `${parent}/${name}`;
}

/** `a/b/c` gives `a` and `a/b`. */
export function ancestorsOf(path: RawPath): RawPath[] {
  const ancestors: RawPath[] = [];
  for (let at = path.indexOf("/"); at !== -1; at = path.indexOf("/", at + 1)) ancestors.push(path.slice(0, at));
  return ancestors;
}

export function isWithin(path: string, folder: string): boolean {
  return folder === "" || path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}

// Zero-width characters, which macOS leaves out when it compares names.
const INVISIBLE = /\xe2\x80[\x8c-\x8f\xaa-\xae]|\xe2\x81[\xaa-\xaf]|\xef\xbb\xbf/g;
const GIT_FOLDER = /(^|\\)(\.git|git~1)[. ]*($|[\\:])/i;
const GIT_MODULES = /^(\.gitmodules|gitmod~[1-4])[. ]*($|:)/i;

/** Whether git refuses to check the name out, because some file system would take it for one of git's own. */
export function isRefusedByGit(name: RawPath, isSymlink = false): boolean {
  const visible = name.replace(INVISIBLE, "");
  return GIT_FOLDER.test(visible) || (isSymlink && GIT_MODULES.test(visible));
}
