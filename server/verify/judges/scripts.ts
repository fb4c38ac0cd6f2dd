import { folderOf, nameOf, resolve, type Tree } from "@/server/base/text-tree";
import { looseName } from "./test-names";

const JUDGING_NAME =
  /(^|[._-])(checks?|checker|verify|(run)?tests?|validate|lint|assert|ci|smoke|e2e|grade|grader|judge|specs?|bench|benchmark|acceptance|manage|gradlew|mvnw)([._-]|$)/i;
const ENTRY_NAME = /^(app|main|__main__|index|cli|server|program|solution)(\.|$)/i;
const PRODUCT_FOLDER = /(^|\/)(src|lib|app|cmd|pkg|internal|dist)\//i;
const TOOLING_FOLDER = /(^|\/)(scripts?|tools?|\.?ci|hack|checks?|\.github)\//i;
const ASSERTS = /assert|\bexpect\(|\bexit(Code)?\b|\bthrow\b|\braise\b|\babort\b|\bdie\b|\bfail/i;
const EXTENSIONS = [
  "",
  ".js",
  ".ts",
  ".mjs",
  ".cjs",
  ".mts",
  ".json",
  ".py",
  ".rb",
  "/index.js",
  "/index.ts",
  "/__main__.py",
];

export interface ScriptUse {
  path: string;
  text: string;
  /** Another command reads what it prints. */
  observed: boolean;
  /** Set-up or a build runs it, so it could change what the checks then use. */
  prepares: boolean;
  objective: string;
}

/** Whether a file that a command runs passes judgement, as opposed to being the program under work. */
export function isJudgingScript({ path, text, observed, prepares, objective }: ScriptUse): boolean {
  const name = nameOf(path);
  const isSubject = objective.split(/[\s`'",;:()]+/).some((word) => nameOf(word.replace(/\.$/, "")) === name);
  if (PRODUCT_FOLDER.test(path) && !TOOLING_FOLDER.test(path))
    return !observed && !isSubject && JUDGING_NAME.test(name) && /assert/.test(text);
  if (JUDGING_NAME.test(name)) return !(observed && isSubject && !ASSERTS.test(text));
  if (prepares) return true;
  if (observed || isSubject) return false;
  if (TOOLING_FOLDER.test(path)) return true;
  return !ENTRY_NAME.test(name) && (isShell(path, text) || ASSERTS.test(text));
}

export function isShell(path: string, text: string): boolean {
  return /\.(sh|bash)$/i.test(path) || /^#!.*\b(ba|da|z|k)?sh\b/.test(text);
}

export function isProductPath(path: string): boolean {
  return PRODUCT_FOLDER.test(path);
}

/** The file that a command or an import means, which may leave out the extension. */
export function locate(tree: Tree, folder: string, written: string): string | undefined {
  const path = resolve(folder, written.replace(/^<rootDir>\//, ""));
  const candidates = [...EXTENSIONS.map((extension) => path + extension), path.replace(/\.([cm]?)js$/, ".$1ts")];
  return candidates.find((candidate) => tree.paths.has(candidate));
}

/** The files that a check script leans on: its own helpers and expected values, but not the code that it checks. */
export function helpersOf(tree: Tree, script: string, text: string, from: string): string[] {
  const imports = [...text.matchAll(/^[ \t]*(?:from|import) +\.?([\w.]+)/gm)].map((match) =>
    match[1]!.replaceAll(".", "/"),
  );
  return [...quotedIn(text), ...imports]
    .flatMap((written) => locate(tree, folderOf(script), written) ?? locate(tree, from, written) ?? [])
    .filter(
      (path) =>
        looseName(path) !== undefined ||
        (TOOLING_FOLDER.test(script) && TOOLING_FOLDER.test(path)) ||
        (JUDGING_NAME.test(nameOf(path)) && !PRODUCT_FOLDER.test(path) && !/^validate/i.test(nameOf(path))),
    );
}

export function quotedIn(text: string): string[] {
  return [...text.matchAll(/["'`]([^"'`\s]{1,300})["'`]/g)].map((match) => match[1]!);
}
