import { posix } from "node:path";
import type { Diff, ToolCallUpdate } from "@agentclientprotocol/sdk";
import { boundText } from "@/server/base/bounded-text";
import { sha256 } from "@/server/base/digest";
import { AGENT_TOOL, type Args } from "@/server/contract/tools";
import { quote } from "@/server/sandbox/inside/quote.mjs";

export const MCP_SERVER = "belay";

const INPUT_BYTES = 32_000;
/** How agents name a tool of an MCP server: `mcp__belay__x`, `mcp.belay.x`, `belay_x`, `x (belay MCP Server)`. */
const BELAY_TOOL = new RegExp(
  `^(?:(?:mcp[._]{1,2})?${MCP_SERVER}[._/]{1,2}[\\w-]+|[\\w-]+ \\(${MCP_SERVER} MCP Server\\))$`,
);

export interface Translated {
  name: string;
  args: Args;
}

/** Whether it is one of Belay's tools over MCP, which pass the gateway when they arrive. */
export function isBelayTool({ kind, name, title, rawInput, toolCallId }: ToolCallUpdate): boolean {
  const input = recordOf(rawInput);
  // The title and the arguments of a command or of a file's edit are in the model's hands.
  const isOther = (kind ?? "other") === "other";
  const isNoCommand = kind === "execute" && input.command === undefined && input.cmd === undefined;
  if ((isOther || isNoCommand) && input.server === MCP_SERVER && typeof input.tool === "string") return true;
  if (!isOther) return false;
  return BELAY_TOOL.test(name ?? title ?? "") || toolCallId.startsWith(`mcp_${MCP_SERVER}_`);
}

/** An agent's tool call as the calls of Belay's own tools that would do the same: one, or one for each change of a file. */
export function translate(call: ToolCallUpdate, workspace: string): Translated[] {
  const input = recordOf(call.rawInput);
  const inWorkspace = (path: string): string | undefined => {
    const relative = posix.relative(workspace, posix.resolve(workspace, path));
    return relative === ".." || relative.startsWith("../") ? undefined : relative || ".";
  };
  const located = (call.locations ?? []).map(({ path }) => path);
  const named = textIn(input, "file_path", "filePath", "filepath", "path") ?? located[0];
  const command = commandOf(call, input, inWorkspace);
  if (command) return [{ name: "run_command", args: { command } }];

  switch (call.kind) {
    case "edit":
    case "delete":
    case "move": {
      const diffs = (call.content ?? []).filter((part) => part.type === "diff");
      const others = [...new Set(located.length > 0 || !named ? located : [named])].filter(
        (path) => !diffs.some((diff) => posix.resolve(workspace, diff.path) === posix.resolve(workspace, path)),
      );
      const calls = [
        ...diffs.map((diff) => changeOf(call, diff, inWorkspace(diff.path))),
        ...others.map((path) => unlike(call, inWorkspace(path))),
      ];
      return calls.length > 0 ? calls : [unlike({ ...call, kind: "other" })];
    }
    case "read": {
      const path = named && inWorkspace(named);
      const [offset, limit] = [input.offset, input.limit].map((n) =>
        Number.isInteger(n) && Number(n) > 0 ? n : undefined,
      );
      return [path ? { name: "read_file", args: defined({ path, offset, limit }) } : unlike(call)];
    }
    case "search": {
      const [pattern, path] = [textIn(input, "pattern"), inWorkspace(named ?? ".")];
      return [pattern && path ? { name: "search_files", args: { pattern, path } } : unlike(call)];
    }
    case "fetch": {
      const url = textIn(input, "url");
      return [
        url && /^https?:$/.test(URL.parse(url)?.protocol ?? "") ? { name: "fetch_url", args: { url } } : unlike(call),
      ];
    }
    default:
      return [unlike(call)];
  }
}

/** Codex gives a command that only reads or searches the kind of what it does. */
function commandOf(
  call: ToolCallUpdate,
  input: Args,
  inWorkspace: (path: string) => string | undefined,
): string | undefined {
  if (call.kind !== "execute" && call.kind !== "read" && call.kind !== "search") return undefined;
  const { command } = input;
  const words = Array.isArray(command) ? command.map((word) => quote(String(word))).join(" ") : undefined;
  const script = words ?? textIn(input, "command", "cmd");
  if (!script) return undefined;
  const folder = textIn(input, "cwd", "workdir", "directory") ?? ".";
  const shown = inWorkspace(folder) ?? folder;
  return shown === "." ? script : `cd ${quote(shown)} || exit\n${script}`;
}

function changeOf(call: ToolCallUpdate, { oldText, newText, _meta }: Diff, path: string | undefined): Translated {
  if (path === undefined) return unlike(call);
  if (call.kind === "delete" || _meta?.kind === "delete") return unlike({ ...call, kind: "delete" }, path);
  if (!oldText) return { name: "write_file", args: { path, content: newText } };
  const all = recordOf(call.rawInput).replace_all === true || undefined;
  return { name: "edit_file", args: defined({ path, old: oldText, new: newText, all }) };
}

function unlike({ kind, name, title, rawInput }: ToolCallUpdate, path?: string): Translated {
  const json = JSON.stringify(rawInput ?? null);
  // The digest keeps an approval to these exact arguments.
  const input = json.length > INPUT_BYTES ? `${boundText(json, INPUT_BYTES)} (SHA-256 ${sha256(json)})` : rawInput;
  const said = boundText(title ?? name ?? "", INPUT_BYTES);
  return { name: AGENT_TOOL, args: defined({ title: said, kind: kind ?? "other", path, input: input ?? undefined }) };
}

/** What a call gave back, as text. Agents put it in `content`, or under one of a few names in `rawOutput`. */
export function outputOf({ content, rawOutput }: ToolCallUpdate): string {
  const texts = (content ?? []).flatMap((part) =>
    part.type === "content" && part.content.type === "text" ? [part.content.text] : [],
  );
  const raw =
    typeof rawOutput === "string" ? rawOutput : textIn(recordOf(rawOutput), "output", "formatted_output", "error");
  return raw ?? texts.join("\n");
}

/** Codex sends a command's output in pieces, beside the protocol's own fields. */
export function printedIn({ _meta }: ToolCallUpdate): string {
  return textIn(recordOf(_meta?.terminal_output_delta ?? _meta?.terminal_output), "data") ?? "";
}

export function recordOf(value: unknown): Args {
  return typeof value === "object" && value !== null ? (value as Args) : {};
}

function textIn(record: Args, ...keys: string[]): string | undefined {
  return keys.map((key) => record[key]).find((value): value is string => typeof value === "string" && value !== "");
}

function defined(args: Args): Args {
  return Object.fromEntries(Object.entries(args).filter(([, value]) => value !== undefined));
}
