import { type Command, forEachChild, parse, type SyntaxNode } from "unbash";
import { isKnown, programName, type ShellWord, shellWord } from "./shell-words";
import { innerCommands } from "./wrappers";

/** How many wrappers, shells and substitutions deep a command is followed. */
const MAX_WRAPPER_DEPTH = 16;
/** How many commands of one script are read. */
const MAX_INVOCATIONS = 10_000;
export const MAX_SCRIPT_LENGTH = 262_144;

export interface Invocation {
  program: string;
  args: ShellWord[];
}

export interface Survey {
  invocations: Invocation[];
  /** Why the script may run more than these, as a clause such as "it cannot be parsed". */
  doubt?: string;
}

/** Every program that a script names, in any branch, function, substitution or inner shell. */
export function survey(script: string): Survey {
  if (script.length > MAX_SCRIPT_LENGTH) return { invocations: [], doubt: "it is too long to read" };
  const found: Survey = { invocations: [] };
  try {
    visit(parse(script), undefined, 0, found);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    found.doubt ??= "it is nested too deeply to read";
  }
  return found;
}

/** `upstream` is the member of a pipe that feeds this node. */
function visit(node: SyntaxNode, upstream: SyntaxNode | undefined, depth: number, found: Survey): void {
  if (node.type === "Script" && node.errors?.length) found.doubt ??= "it cannot be parsed";
  if ("script" in node) {
    if (depth < MAX_WRAPPER_DEPTH && node.script) visit(node.script, undefined, depth + 1, found);
    else found.doubt ??= "it is nested too deeply to read";
    return;
  }
  if (node.type === "Command" && node.name) follow(wordsOf(node), () => inputOf(node, upstream), depth, found);
  if (node.type !== "Pipeline") return forEachChild(node, (child) => visit(child, undefined, depth, found));
  node.commands.forEach((command, index) => visit(command, node.commands[index - 1], depth, found));
}

function follow([name, ...args]: ShellWord[], input: () => string | undefined, depth: number, found: Survey): void {
  if (name === undefined) return;
  const program = programName(name);
  if (program === undefined) found.doubt ??= "the program that it runs is only known at run time";
  else if (depth > MAX_WRAPPER_DEPTH) found.doubt ??= "it is nested too deeply to read";
  else if (found.invocations.length >= MAX_INVOCATIONS) found.doubt ??= "it has too many commands to read";
  else {
    found.invocations.push({ program, args });
    for (const inner of innerCommands(program, args)) {
      if ("command" in inner) {
        follow(inner.command, input, depth + 1, found);
        continue;
      }
      const script = "script" in inner ? inner.script : input();
      if (isKnown(script)) visit(parse(script), undefined, depth + 1, found);
      else found.doubt ??= `the script that it gives to ${program} is only known at run time`;
    }
  }
}

function wordsOf(command: Command): ShellWord[] {
  return command.name ? [command.name, ...command.args].map(shellWord) : [];
}

/** The text on a command's standard input, when the script spells it out. */
function inputOf(command: Command, upstream: SyntaxNode | undefined): string | undefined {
  const redirect = command.redirects.findLast(({ operator, descriptor }) =>
    descriptor?.type === "FileDescriptor" ? descriptor.value === 0 : !descriptor && operator.startsWith("<"),
  );
  if (!redirect) return upstream?.type === "Command" ? outputOf(upstream) : undefined;
  if (redirect.type === "HereDoc") {
    const { text } = redirect.body;
    return redirect.delimiter?.quoted || !/[$`\\]/.test(text) ? text : undefined;
  }
  const word = redirect.type === "HereString" && redirect.target ? shellWord(redirect.target) : undefined;
  return isKnown(word) ? word : undefined;
}

function outputOf(command: Command): string | undefined {
  const [program, ...args] = wordsOf(command);
  if (program === "cat" && args.length === 0) return inputOf(command, undefined);
  if (!args.every(isKnown)) return undefined;
  const text = args.join(" ");
  if (program === "echo") return /^-|\\/.test(text) ? undefined : text;
  if (program !== "printf" || args.length !== 1) return undefined;
  return /^-|%|\\[^n]/.test(text) ? undefined : text.replaceAll("\\n", "\n");
}
