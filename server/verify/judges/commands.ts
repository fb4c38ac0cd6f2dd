import { type Command as CommandNode, forEachChild, parse, type SyntaxNode } from "unbash";
import { resolve } from "@/server/base/text-tree";
import { MAX_SCRIPT_LENGTH } from "@/server/policy/invocations";

/** One simple command of a script, with as much as is known before it runs. */
export interface Command {
  /** Globs and unknown variables stay as written. */
  words: string[];
  folder: string;
  /** Another command reads what it prints, so its exit code is not the whole verdict. */
  observed: boolean;
  /** Variables that it sets. */
  env: Record<string, string>;
}

export interface Place {
  folder: string;
  observed: boolean;
  /** The path of the script that is being read, for `$0`. */
  file?: string;
}

/** A script that goes deeper is followed no further. */
const LONGEST_PATH = 4096;
const OWN_FOLDER =
  /\$\(\s*dirname\s+(--\s+)?"?\$\{?(0|BASH_SOURCE(\[0\])?)\}?"?\s*\)|\$\{(0|BASH_SOURCE(\[0\])?)%\/\*\}/g;
const WORKING_FOLDER = /\$\(pwd\)|`pwd`|\$PWD\b|\$\{PWD\}|^\/workspace(?=\/)|(?<=:)\/workspace(?=\/)/g;

/** The commands of every branch, function and substitution, in order. It follows `cd` and plain variables. */
export function commandsOf(script: string, start: Place): Command[] {
  const commands: Command[] = [];
  const variables = new Map<string, string>();
  let { folder } = start;

  const expand = (text: string): string => {
    return text
      .replace(OWN_FOLDER, () => `${folder.replace(/[^/]+/g, "..") || "."}/${start.file ?? "."}/..`)
      .replace(WORKING_FOLDER, ".")
      .replace(/^\$\(cd\s+(?!\s)"?([^"&;]*?)(?:"\s*|(?<!\s)\s*|)(&&|;)\s*pwd( -P)?\)/, "$1")
      .replace(/\$(\w+)|\$\{(\w+)\}/g, (whole, bare, braced) => variables.get(bare ?? braced) ?? whole)
      .slice(0, MAX_SCRIPT_LENGTH);
  };

  const add = (node: CommandNode, observed: boolean): void => {
    const env: Record<string, string> = {};
    for (const part of [...node.prefix, ...node.args]) {
      if (part.type !== "Assignment" || part.value.type !== "Word") continue;
      variables.set(part.name, (env[part.name] = expand(part.value.value)));
    }
    const written = node.name ? [node.name, ...node.args] : [];
    const words = written.map((word) => expand(word.type === "Word" ? word.value : word.text));
    for (const redirect of node.redirects) {
      if (redirect.operator === "<" && "target" in redirect && redirect.target)
        words.push(expand(redirect.target.value));
    }
    const saved = node.redirects.some(
      (redirect) => redirect.type === "Redirect" && redirect.operator === ">" && redirect.target?.value !== "/dev/null",
    );
    commands.push({ words, folder, observed: observed || saved, env });
    const target = words[0] === "cd" || words[0] === "pushd" ? words.at(-1) : undefined;
    if (target !== undefined) folder = /^-$|^(cd|pushd)$|\$/.test(target) ? start.folder : resolve(folder, target);
    if (words[0] === "popd" || folder.length > LONGEST_PATH) folder = start.folder;
  };

  const visit = (node: SyntaxNode, observed: boolean): void => {
    const before = folder;
    if ("script" in node) {
      if (node.script) visit(node.script, true);
    } else if (node.type === "Pipeline") {
      const isLogged = (next: SyntaxNode): boolean =>
        next.type === "Command" && /^(tee|cat)$/.test(next.name?.value ?? "");
      const lastReader = node.commands.findLastIndex((member) => !isLogged(member));
      node.commands.forEach((member, at) => visit(member, observed || at < lastReader));
    } else {
      forEachChild(node, (child) => visit(child, observed));
      if (node.type === "Command") add(node, observed);
    }
    if ("script" in node || node.type === "Subshell") folder = before;
  };

  try {
    visit(parse(script.slice(0, MAX_SCRIPT_LENGTH)), start.observed);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  return commands;
}

/** The values of these options, written as `--name value` or `--name=value`. */
export function optionValues(words: string[], options: RegExp): string[] {
  return words.flatMap((word, at) => {
    const [name = "", ...attached] = word.split("=");
    if (!options.test(name)) return [];
    return attached.length > 0 ? [attached.join("=")] : words.slice(at + 1, at + 2);
  });
}

/** The words that are neither an option nor the value of one of the `valued` options. */
export function operandsOf(args: string[], valued: RegExp): string[] {
  return args.filter((word, at) => !word.startsWith("-") && !valued.test(args[at - 1] ?? ""));
}
