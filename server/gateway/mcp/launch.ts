import { quote } from "@/server/sandbox/inside/quote.mjs";
import { ServerFault, type Reached } from "./link";

export type Launch = Pick<Reached<"stdio">, "command" | "setup">;

const NPX = /^npx(?:\s+(?:-y|--yes|-q|--quiet))*\s+(["']?)((?:@\w[\w.-]*\/)?\w[\w.-]*(?:@[\w.^~+-]+)?)\1(?=\s|$)(.*)$/s;
const UVX = /^uvx\s+(["']?)(\w[\w.-]*)(?:(?:@|==)([\w.+!-]+))?\1(?=\s|$)(.*)$/s;
const INSTALLS_AS_IT_STARTS = /^(npx|uvx|bunx|pipx\s+run|(?:pnpm|yarn)\s+dlx)\s/;

/** Chooses among a package's programs as npx does: its only one, or the one with its name. */
const LINK_PROGRAM = `
const [name] = Object.keys(require("./package.json").dependencies);
const { bin = {} } = require("./node_modules/" + name + "/package.json");
const files = typeof bin === "string" ? [bin] : [...new Set(Object.values(bin))];
const file = files.length === 1 ? files[0] : bin[name.split("/").pop()];
if (file) require("fs").symlinkSync("node_modules/" + name + "/" + file, "server");
else {
  console.error(name + " has no one program. Write setup: npm install " + name + ", and name the program in command.");
  process.exit(1);
}`;

/** A running server cannot reach a registry, so a command that would install as it starts is split in two. */
export function launchOf({ command, setup }: Launch): Launch {
  const line = command.trim();
  if (/^(docker|podman)\s/.test(line)) {
    throw new ServerFault("no container can start in the sandbox. Start it yourself over HTTP, and write its url");
  }
  if (setup !== undefined) return { command, setup };

  const [, , npmPackage, npxArgs] = NPX.exec(line) ?? [];
  if (npmPackage) {
    const install = `npm install --prefix . --no-audit --no-fund --loglevel error ${quote(npmPackage)}`;
    return { setup: `${install}\nnode -e ${quote(LINK_PROGRAM)}`, command: `./server${npxArgs}` };
  }
  const [, , name, version, uvxArgs] = UVX.exec(line) ?? [];
  if (name) {
    const wanted = version && version !== "latest" ? `${name}==${version}` : name;
    const install = `python3 -m venv venv\nvenv/bin/pip install --quiet ${quote(wanted)}`;
    const withUv = `uv venv --quiet venv\nuv pip install --quiet --python venv ${quote(wanted)}`;
    const either = `if command -v uv >/dev/null; then\n${withUv}\nelse\n${install}\nfi`;
    return { setup: either, command: `venv/bin/${name}${uvxArgs}` };
  }
  if (!INSTALLS_AS_IT_STARTS.test(line)) return { command };
  throw new ServerFault(
    'its command installs a package as it starts. Write "npx -y PACKAGE ARGS" or "uvx PACKAGE ARGS" with no other ' +
      'option, or write "setup: npm install PACKAGE" and "command: PROGRAM ARGS"',
  );
}
