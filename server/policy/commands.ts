import { patternWords } from "@/server/contract/command-pattern";
import { type Invocation, survey } from "./invocations";
import { isKnown, programName, type ShellWord, startOf } from "./shell-words";

/** `pattern` is null when the script might match, and only running it would tell. */
export type CommandMatch = { matched: false } | { matched: true; pattern: string | null; reason: string };

type Answer = "yes" | "maybe" | "no";

/** Programs whose first operand is no subcommand, so that a rule's words may come anywhere. */
const WITHOUT_SUBCOMMANDS = new Set("rm rmdir mv cp ln chmod chown touch tee curl wget ssh scp rsync make".split(" "));
const GIT_VALUED_OPTION = /^(-[cC]|--(git-dir|work-tree|namespace|config-env|attr-source|super-prefix))$/;
const SUBCOMMAND = /^[a-z][\w:*-]*$/i;
const SHORT_OPTIONS = /^-[a-z]+$/i;

/** Whether a shell script runs one of the patterns. This routes calls to a person; it contains nothing. */
export function matchCommand(script: string, patterns: string[]): CommandMatch {
  if (patterns.length === 0) return { matched: false };
  const { invocations, doubt: scriptDoubt } = survey(script);
  let doubt = scriptDoubt;
  for (const pattern of patterns) {
    const words = patternWords(pattern);
    if (!words) {
      doubt ??= `the rule "${pattern}" is not one program with fixed arguments`;
      continue;
    }
    const answer = best(invocations.map((invocation) => runs(invocation, words)));
    if (answer === "yes") return { matched: true, pattern, reason: `The command runs "${pattern}".` };
    if (answer === "maybe") doubt ??= `whether it runs "${pattern}" is only known at run time`;
  }
  if (!doubt) return { matched: false };
  return { matched: true, pattern: null, reason: `The command might need approval: ${doubt}.` };
}

/** Whether every program that a script runs surely matches a pattern, so that nothing rides along with an allowed one. */
export function runsOnly(script: string, patterns: string[]): boolean {
  const { invocations, doubt } = survey(script);
  const allowed = patterns.map(patternWords).filter((words) => words !== undefined);
  const isAllowed = (invocation: Invocation): boolean => allowed.some((words) => runs(invocation, words) === "yes");
  return !doubt && invocations.length > 0 && invocations.every(isAllowed);
}

/** The program and its subcommand must be in place. The pattern's other words may come anywhere after them. */
function runs({ program, args }: Invocation, [name = "", ...wanted]: string[]): Answer {
  if (!fitsWildcards(program, programName(name) ?? name)) return "no";
  const answers = wanted.map((word, index) => {
    if (word === "*") return "yes";
    if (index === 0 && SUBCOMMAND.test(word) && !WITHOUT_SUBCOMMANDS.has(program)) {
      return hasSubcommand(program, args, word);
    }
    return SHORT_OPTIONS.test(word) ? hasShortOptions(args, word) : best(args.map((arg) => equals(arg, word)));
  });
  return answers.includes("no") ? "no" : answers.includes("maybe") ? "maybe" : "yes";
}

/** Only git's options are known. Any other option may or may not take the next word as its value. */
function hasSubcommand(program: string, args: ShellWord[], subcommand: string): Answer {
  const answers: Answer[] = [];
  let value: "sure" | "possible" | undefined;
  for (const arg of args) {
    const start = startOf(arg);
    const mayBeOption = start.startsWith("-") || start.startsWith("+") || (!isKnown(arg) && start === "");
    if (value === "sure") {
      if ((!isKnown(arg) && arg.many) || /^alias\./i.test(start)) answers.push("maybe");
      value = undefined;
      continue;
    }
    answers.push(equals(arg, subcommand));
    if (!mayBeOption && !value) break;
    if (program === "git") value = GIT_VALUED_OPTION.test(start) ? "sure" : undefined;
    else value = start.startsWith("-") && !start.includes("=") ? "possible" : undefined;
  }
  return best(answers);
}

/** `-rf` is also `-fr` and `-r -f`. */
function hasShortOptions(args: ShellWord[], options: string): Answer {
  const given = args.filter((arg) => isKnown(arg) && /^-[a-z]/i.test(arg)).map((arg) => /^-[a-z]+/i.exec(startOf(arg)));
  const letters = given.map((match) => match?.[0]).join("");
  // A long word after one dash, such as `-delete`, is a single option.
  if (options.length > 4 ? args.includes(options) : options.split("").every((letter) => letters.includes(letter))) {
    return "yes";
  }
  const mayBeOptions = (arg: ShellWord): boolean =>
    !isKnown(arg) && /^(-[a-z]*)?$/i.test(arg.start) && /^-?[a-z]*$/i.test(arg.end);
  return args.some(mayBeOptions) ? "maybe" : "no";
}

function equals(arg: ShellWord, wanted: string): Answer {
  const asPath = (word: string): string => word.replace(/^\.\/(?=.)|(?<=.)\/$/g, "");
  if (wanted.startsWith("--") && startOf(arg).startsWith(`${wanted}=`)) return "yes";
  if (isKnown(arg)) return fitsWildcards(asPath(arg), asPath(wanted)) ? "yes" : "no";
  const fixed = asPath(wanted).split("*");
  const [head = "", tail = ""] = [fixed[0], fixed.at(-1)];
  const open = fixed.length > 1;
  const [start, end] = [arg.start.replace(/^\.\//, ""), arg.end.replace(/\/$/, "")];
  const startFits = head.startsWith(start) || (open && start.startsWith(head));
  const endFits = tail.endsWith(end) || (open && end.endsWith(tail));
  return startFits && endFits ? "maybe" : "no";
}

/** `*` stands for any text, slashes included. */
export function fitsWildcards(text: string, pattern: string): boolean {
  const [head = "", ...middle] = pattern.split("*");
  const tail = middle.pop();
  if (tail === undefined) return text === head;
  if (!text.startsWith(head)) return false;
  let at = head.length;
  for (const part of middle) {
    const found = text.indexOf(part, at);
    if (found === -1) return false;
    at = found + part.length;
  }
  return text.slice(at).endsWith(tail);
}

function best(answers: Answer[]): Answer {
  return answers.includes("yes") ? "yes" : answers.includes("maybe") ? "maybe" : "no";
}
