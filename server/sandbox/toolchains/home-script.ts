import { dirname, join } from "node:path";
import { quote } from "../inside/quote.mjs";
import { entriesOf, textOf } from "../paths";
import { ASDF, COREPACK, type Installer } from "./table";

/**
 * Offers the operator's corepack downloads and default versions under the sandbox's HOME, where the tools can add to
 * them. It is a script because earlier commands may have left symlinks there, which Belay must not follow on the host.
 */
export function homeScript(inUse: Map<Installer, string>, operatorHome: string): string | undefined {
  const lines: string[] = [];
  const corepack = inUse.get(COREPACK);
  if (corepack) {
    for (const { name } of entriesOf(join(corepack, "v1"))) {
      for (const version of entriesOf(join(corepack, "v1", name))) {
        const path = join("v1", name, version.name);
        lines.push(unlessPresent(join(COREPACK.folder, path), `ln -s ${quote(join(corepack, path))}`));
      }
    }
    lines.push(...copy(join(corepack, "lastKnownGood.json"), join(COREPACK.folder, "lastKnownGood.json")));
  }
  if (inUse.has(ASDF)) lines.push(...copy(join(operatorHome, ".tool-versions"), ".tool-versions"));
  return lines.length > 0 ? ["cd || exit", ...lines].join("\n") : undefined;
}

function copy(source: string, target: string): string[] {
  const text = textOf(source);
  return text ? [unlessPresent(target, `printf %s ${quote(text)} >`)] : [];
}

function unlessPresent(path: string, make: string): string {
  return `[ -e ${quote(path)} ] || { mkdir -p ${quote(dirname(path))} && ${make} ${quote(path)}; }`;
}
