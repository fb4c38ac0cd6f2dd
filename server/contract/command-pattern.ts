import { parse, type Word } from "unbash";

const RUN_TIME_SYNTAX = /[$`]|[<>]\(/;

/** The words of a `command:` rule, or undefined when it is not one program followed by fixed arguments. */
export function patternWords(pattern: string): string[] | undefined {
  if (RUN_TIME_SYNTAX.test(pattern)) return undefined;
  const { commands, errors } = parse(pattern);
  const command = commands[0]?.command;
  if (errors?.length || commands.length !== 1 || command?.type !== "Command" || !command.name?.value) return undefined;
  if (command.prefix.length > 0 || command.redirects.length > 0) return undefined;
  const words = [command.name, ...command.args];
  const hasBraces = (word: Word): boolean => word.parts?.some((part) => part.type === "BraceExpansion") ?? false;
  if (words.some((word) => word.type === "Word" && hasBraces(word))) return undefined;
  return words.map((word) => (word.type === "Word" ? word.value : word.text));
}
