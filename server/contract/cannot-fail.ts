import {
  type AndOr,
  type Command,
  forEachChild,
  parse,
  type ParsedScript,
  type Statement,
  type SyntaxNode,
} from "unbash";
import type { Check } from "./contract";

/** What running a piece of script may lead to. Whatever is not understood may abort. */
interface Outcome {
  /** It may end with a status other than 0, and the shell goes on. */
  fails: boolean;
  /** It may end the shell with a status other than 0. */
  aborts: boolean;
}

interface Options {
  errexit: boolean;
  pipefail: boolean;
  nounset: boolean;
}

/** A longer or deeper script is taken to be able to fail. */
const MAX_SCRIPT_LENGTH = 16_384;
const MAX_SYNTAX_DEPTH = 64;

const SUCCEEDS: Outcome = { fails: false, aborts: false };
const UNKNOWN: Outcome = { fails: true, aborts: true };
const ALWAYS_SUCCEED = new Set(["true", ":", "echo", "printf", "/bin/true", "/usr/bin/true"]);
const STEER_THE_SHELL = new Set("exit exec eval source . trap kill set shopt builtin command alias".split(" "));

/** Whether the check swallows every failure, so that its exit code is no evidence. In doubt, it can fail. */
export function cannotFail(check: Check): boolean {
  const script = check.report ? undefined : readScript(check.run);
  if (!script) return false;
  const { fails, aborts } = ofSequence(script.commands, { errexit: true, pipefail: true, nounset: false }, true);
  return !fails && !aborts && contains(script, hasFailureToSwallow);
}

function readScript(text: string): ParsedScript | undefined {
  if (text.length > MAX_SCRIPT_LENGTH) return undefined;
  try {
    const script = parse(text);
    return isReadable(script, 0) ? script : undefined;
  } catch (error) {
    // The parser can run out of stack on deep nesting.
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

function isReadable(node: SyntaxNode, depth: number): boolean {
  let readable = depth <= MAX_SYNTAX_DEPTH && !(node.type === "Script" && node.errors?.length);
  forEachChild(node, (child) => {
    readable &&= isReadable(child, depth + 1);
  });
  return readable;
}

function hasFailureToSwallow(node: SyntaxNode): boolean {
  if (node.type === "AndOr") return node.operators.includes("||");
  if (node.type !== "Command") return node.type === "TestCommand" || node.type === "ArithmeticCommand";
  return node.name !== undefined && !ALWAYS_SUCCEED.has(node.name.value) && !STEER_THE_SHELL.has(node.name.value);
}

/** `set` is followed only at the top, where it is sure to run. */
function ofSequence(statements: readonly Statement[], inherited: Options, top = false): Outcome {
  let options = inherited;
  let fails = false;
  for (const { command, background } of statements) {
    const words = command.type === "Command" && !background ? wordsOf(command) : [];
    if (words.join(" ") === "exit 0") return ofNode(command, options);
    const isSet = top && words[0] === "set" && words.every((word) => /^[-+]?[a-z]+$/.test(word));
    if (isSet) options = afterSet(options, words.join(" "));
    const outcome = isSet || background ? SUCCEEDS : ofNode(command, options);
    if (outcome.aborts) return UNKNOWN;
    fails = outcome.fails;
  }
  return { fails, aborts: false };
}

function afterSet(options: Options, line: string): Options {
  const next = { ...options };
  for (const [, sign, letters = "", name] of line.matchAll(/ ([-+])([a-z]+)(?: ([a-z]+))?/g)) {
    if (letters.includes("e") || name === "errexit") next.errexit = sign === "-";
    if (letters.includes("u") || name === "nounset") next.nounset = sign === "-";
    if (name === "pipefail") next.pipefail = sign === "-";
  }
  return next;
}

function ofNode(node: SyntaxNode, options: Options): Outcome {
  const guarded = { ...options, errexit: false };
  const endsWith = (fails: boolean): Outcome => ({ fails, aborts: fails && options.errexit });
  const failsInSubshell = ({ fails, aborts }: Outcome): boolean => fails || aborts;
  switch (node.type) {
    case "Command":
    case "TestCommand":
      if (contains(node, (part) => mayAbortExpanding(part, options))) return UNKNOWN;
      if (node.type === "TestCommand") return endsWith(true);
      if (wordsOf(node).join(" ") === "exit 0" && node.redirects.length === 0) return SUCCEEDS;
      if (STEER_THE_SHELL.has(node.name?.value ?? "")) return UNKNOWN;
      return endsWith(!alwaysSucceeds(node));
    case "AndOr":
      return ofAndOr(node, options);
    case "Pipeline": {
      if (node.prefixes.some((prefix) => prefix.type === "Negation")) {
        return { fails: true, aborts: node.commands.some((command) => ofNode(command, guarded).aborts) };
      }
      const deciding = options.pipefail ? node.commands : node.commands.slice(-1);
      const outcomes = deciding.map((command) => ofNode(command, options));
      // `time` makes a pipeline of one command, which runs in the shell itself.
      return node.commands.length === 1 ? (outcomes[0] ?? UNKNOWN) : endsWith(outcomes.some(failsInSubshell));
    }
    case "Subshell":
      return endsWith(failsInSubshell(ofSequence(node.body.commands, options)));
    case "BraceGroup":
    case "For":
      return ofSequence(node.body.commands, options);
    case "If": {
      const arms = [node, ...node.elif];
      if (arms.some((arm) => ofSequence(arm.clause.commands, guarded).aborts)) return UNKNOWN;
      const bodies = [...arms.map((arm) => arm.then.commands), node.else?.commands ?? []];
      const outcomes = bodies.map((body) => ofSequence(body, options));
      return { fails: outcomes.some(({ fails }) => fails), aborts: outcomes.some(({ aborts }) => aborts) };
    }
    default:
      return UNKNOWN;
  }
}

/** errexit spares every member of the list but the last. */
function ofAndOr({ commands, operators }: AndOr, options: Options): Outcome {
  let fails = false;
  for (const [index, command] of commands.entries()) {
    const outcome = ofNode(command, index === commands.length - 1 ? options : { ...options, errexit: false });
    if (outcome.aborts) return UNKNOWN;
    fails = outcome.fails || (fails && operators[index - 1] === "&&");
  }
  return { fails, aborts: false };
}

function alwaysSucceeds(command: Command): boolean {
  const harmless = command.redirects.every(
    (redirect) => redirect.type === "Redirect" && /^(1|2|\/dev\/null)$/.test(redirect.target?.value ?? ""),
  );
  if (command.name) return harmless && ALWAYS_SUCCEED.has(command.name.value);
  return harmless && !contains(command, (part) => part.type === "CommandExpansion");
}

function mayAbortExpanding(node: SyntaxNode, { nounset }: Options): boolean {
  if (node.type === "ParameterExpansion") return nounset || Boolean(node.operation?.operator.endsWith("?"));
  return node.type === "ArithmeticExpansion" || (nounset && node.type === "SimpleExpansion");
}

function wordsOf(command: Command): string[] {
  return command.name ? [command.name.value, ...command.args.map((word) => word.text)] : [];
}

function contains(node: SyntaxNode, test: (node: SyntaxNode) => boolean): boolean {
  let found = test(node);
  forEachChild(node, (child) => {
    found ||= contains(child, test);
  });
  return found;
}
