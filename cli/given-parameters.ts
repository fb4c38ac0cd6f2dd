import type { Command } from "commander";
import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";

export interface ParameterOptions {
  param?: string[];
  paramFile?: string[];
}

export function withParameters(command: Command): Command {
  const gather = (text: string, all: string[] = []): string[] => [...all, text];
  return command
    .option("--param <name=value>", "a value for a parameter; repeat a list's name for each item", gather)
    .option("--param-file <name=file>", "the same, with a file's text as the value", gather);
}

/** As text, which the declaration then gives its type. Undefined when none is given. */
export async function givenParameters({
  param = [],
  paramFile = [],
}: ParameterOptions): Promise<Record<string, string | string[]> | undefined> {
  const pairs = param.map((text) => split("--param", "VALUE", text));
  for (const [name, file] of paramFile.map((text) => split("--param-file", "FILE", text))) {
    pairs.push([name, await (await import("./contract-file")).readText(file, "parameter")]);
  }
  const values = new Map<string, string | string[]>();
  for (const [name, value] of pairs) values.set(name, values.has(name) ? [values.get(name)!, value].flat() : value);
  return values.size > 0 ? Object.fromEntries(values) : undefined;
}

function split(flag: string, what: string, text: string): [name: string, value: string] {
  const at = text.indexOf("=");
  if (at > 0) return [text.slice(0, at).trim(), text.slice(at + 1)];
  throw new BelayError("bad_input", `${flag} ${JSON.stringify(oneLine(text, 40))} has no name. Write NAME=${what}.`);
}
