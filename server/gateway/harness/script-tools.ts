import { argsSchema, type Args } from "@/server/contract/tools";
import type { ScriptTool } from "@/server/run/harness";
import type { RunState } from "@/server/run/state";
import { quote } from "@/server/sandbox/inside/quote.mjs";
import type { Tool } from "../tool";
import { inSandbox, runToEnd } from "../tools/run-command";
import { hereLine } from "./here";

/** Linux starts no program that has a variable of over 128 KiB. */
const MAX_VARIABLE_BYTES = 100_000;

/** The harness's own tools. They run commands, so a contract that allows none gets none of them. */
export function scriptToolsOf({ harnessVersion, contract, pinnedTools }: RunState): Tool[] {
  if (!harnessVersion || contract.tools.builtIn?.includes("run_command") === false) return [];
  return harnessVersion.tools
    .filter(({ name }) => !pinnedTools.some(({ declaration }) => declaration.name === name))
    .map(toolOf);
}

function toolOf(script: ScriptTool): Tool {
  const { name, description, timeoutMs, outputBytes } = script;
  return {
    name,
    description,
    script,
    input: argsSchema,
    risk: "reversible",
    target: "shell",
    async run(args, workplace) {
      const variables = variablesOf(script, args);
      const [unfit] =
        variables.find(([, text]) => text.includes("\0") || Buffer.byteLength(text) > MAX_VARIABLE_BYTES) ?? [];
      if (unfit !== undefined) {
        return { ok: false, error: `It did not run: ${unfit} holds a NUL or is over ${MAX_VARIABLE_BYTES} bytes.` };
      }
      // Arguments are only ever data: quoted words here, and never part of the tool's own command.
      const lines = [
        hereLine(`tools/${name}`),
        ...variables.map(([key, text]) => `export ARG_${key}=${quote(text)}`),
        `printf '%s\\n' ${quote(JSON.stringify(args))} | /bin/sh -c ${quote(script.run)}`,
      ];
      const command = { script: lines.join("\n"), timeoutMs, outputLimit: outputBytes };
      return inSandbox(workplace, (session) => runToEnd(workplace, session, command));
    },
  };
}

/** The arguments that the schema names and that are text, a number or a flag. */
function variablesOf({ input }: ScriptTool, args: Args): [string, string][] {
  return Object.entries(args)
    .filter(
      ([key, value]) => /^\w+$/.test(key) && Object.hasOwn(input.properties ?? {}, key) && typeof value !== "object",
    )
    .map(([key, value]) => [key, String(value)]);
}
