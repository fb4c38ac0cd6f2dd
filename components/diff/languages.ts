import type { Parser } from "@lezer/common";

type Load = () => Promise<Parser>;

const script =
  (dialect: string): Load =>
  async () =>
    (await import("@lezer/javascript")).parser.configure({ dialect });

/** Each grammar is fetched when a file first needs it. */
const LANGUAGES: [RegExp, Load][] = [
  [/\.[cm]?jsx?$/i, script("jsx")],
  [/\.[cm]?ts$/i, script("ts")],
  [/\.tsx$/i, script("ts jsx")],
  [/\.(ya?ml|jsonc?)$/i, async () => (await import("@codemirror/lang-yaml")).yamlLanguage.parser],
  [/\.pyi?$/i, async () => (await import("@lezer/python")).parser],
  [/\.go$/i, async () => (await import("@lezer/go")).parser],
  [/\.rs$/i, async () => (await import("@lezer/rust")).parser],
  [/\.java$/i, async () => (await import("@lezer/java")).parser],
  [/\.(c|cc|cpp|cxx|h|hh|hpp)$/i, async () => (await import("@lezer/cpp")).parser],
  [/\.php$/i, async () => (await import("@lezer/php")).parser.configure({ top: "Program" })],
];

export function grammarFor(path: string): Load | undefined {
  return LANGUAGES.find(([pattern]) => pattern.test(path))?.[1];
}
