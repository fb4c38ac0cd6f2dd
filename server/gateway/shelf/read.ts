import { posix } from "node:path";
import { SHELF } from "@/server/base/shelf";
import type { Args } from "@/server/contract/tools";
import type { RunState } from "@/server/run/state";
import { isWithin } from "@/server/sandbox/paths";
import { listDirectory } from "@/server/workspace/files/list";
import type { FileResult } from "@/server/workspace/files/operation";
import { readFile } from "@/server/workspace/files/read";
import { searchFiles } from "@/server/workspace/files/search";
import type { Gateway, Tool, ToolResult } from "../tool";

const READERS: Partial<Record<Tool["name"], (root: string, args: Args & { path: string }) => Promise<FileResult>>> = {
  read_file: (root, args) => readFile(root, { ...args, offset: Number(args.offset) || undefined }),
  list_directory: listDirectory,
  search_files: (root, { path, pattern }) => searchFiles(root, { path, pattern: String(pattern) }),
};

/** What a file tool's path resolves to when it lies on the shelf. Undefined for any other path. */
export function resolveOnShelf(
  tool: Tool,
  written: string,
): { ok: true; path: string } | { ok: false; error: string } | undefined {
  const path = posix.normalize(written).replace(/(?<=.)\/$/, "");
  if (!isWithin(path, SHELF)) return undefined;
  return READERS[tool.name]
    ? { ok: true, path }
    : { ok: false, error: `${SHELF} can only be read, listed and searched. Work in the workspace.` };
}

/** Undefined when the call is not about the shelf. */
export function readShelf(gateway: Gateway, tool: Tool, args: Args): Promise<ToolResult> | undefined {
  const read = READERS[tool.name];
  const path = String(args.path);
  if (!read || !isWithin(path, SHELF)) return undefined;
  return gateway.shelf().then(async ({ root }): Promise<ToolResult> => {
    const result = await read(root, { ...args, path: path.slice(1) });
    if (!result.ok) {
      const error = result.missing
        ? `${JSON.stringify(path)} does not exist. List ${SHELF} to see what does.`
        : result.error;
      return { ok: false, error };
    }
    // A search names its files from the root, which the agent knows as "/".
    const output = tool.name === "search_files" ? result.output.replace(/^(?=belay\/)/gm, "/") : result.output;
    return { ok: true, output };
  });
}

/** The shelf keeps what tools returned, and a line that is picked from it no longer shows where it came from. */
export function sourceOfShelved({ untrustedTools }: RunState, { path, command }: Args): string | undefined {
  if (untrustedTools.length === 0) return undefined;
  const isShelved = isWithin(String(path), SHELF) || /\/belay\b|BELAY_FILES/.test(String(command));
  return isShelved ? `${SHELF}, which keeps what ${untrustedTools.join(", ")} returned` : undefined;
}
