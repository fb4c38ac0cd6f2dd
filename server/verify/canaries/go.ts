import { type Names, randomName, type Texts } from "./names";

const COMMENT_OR_PACKAGE = /\/\/.*|\/\*[^]*?(?:\*\/|$)|\bpackage[ \t]+[\w\x80-\xFF]+(?:[ \t]*\/\/.*)?/g;
const TEST_MAIN = /^func TestMain\([^]*?(?:^\}|(?![^]))/m;
const LEAVES_EARLY = /\breturn\b|\bExit\(0\)/;

/** Files that hold no test get canaries too: left as they are, they could need a name from a file that was replaced. */
export function plantInGo(source: string, names: Names): Texts | undefined {
  if (LEAVES_EARLY.test(TEST_MAIN.exec(source)?.[0] ?? "")) return undefined;
  const end = endOfPackageClause(source);
  if (end === undefined) return undefined;

  // A second import under a fresh name works however the file imports `testing`, if it does at all.
  const testing = randomName().toLowerCase();
  const head = `${source.slice(0, end)}\n\nimport ${testing} "testing"`;
  const test = (name: string, value: number): string =>
    `\nfunc Test${name}(t *${testing}.T) {\n\tif got := ${value}; got != 1 {\n\t\tt.Errorf("got %d", got)\n\t}\n}\n`;
  const tests = test(names.first, 1) + test(names.failing, 2) + test(names.last, 1);
  return { appended: `${head}${source.slice(end).replace(/\n?$/, "\n")}${tests}`, alone: `${head}\n${tests}` };
}

/** What comes before it, build constraints included, holds for both versions of the file. */
function endOfPackageClause(source: string): number | undefined {
  for (const match of source.matchAll(COMMENT_OR_PACKAGE))
    if (match[0].startsWith("package")) return match.index + match[0].length;
  return undefined;
}
