import type { Args } from "@/server/contract/tools";
import type { RunningCall } from "@/server/run/own-call-state";
import type { RunState } from "@/server/run/state";
import type { SnapshotStore } from "@/server/workspace/store";
import { editFileTool } from "../tools/edit-file";
import { writeFileTool } from "../tools/write-file";

/** Agents differ in how they end lines and files. */
const plain = (text: string): string => text.replaceAll("\r\n", "\n").replace(/\n$/, "");

/** Of `paths`, those that `tree` holds exactly as the agent's running calls had leave to make them. */
export async function foreseenPaths(
  run: RunState,
  store: SnapshotStore,
  tree: string,
  paths: string[],
): Promise<string[]> {
  const foreseen: string[] = [];
  for (const path of paths) {
    const calls = run.own.running.filter(({ writes }) => writes === path);
    if (calls.length === 0) continue;
    const [before, after] = await Promise.all([run.tree, tree].map((each) => store.readFile(each, path)));
    const isAsAsked = after
      ? stagesOf(new TextDecoder().decode(before), calls).includes(plain(new TextDecoder().decode(after)))
      : calls.some(({ args }) => (args as Args).kind === "delete");
    if (isAsAsked) foreseen.push(path);
  }
  return foreseen;
}

/** The file after each of the calls in turn. */
function stagesOf(before: string, calls: RunningCall[]): string[] {
  let text = before;
  return calls.flatMap(({ name, args }) => {
    const preview = [editFileTool, writeFileTool].find((tool) => tool.name === name)?.preview;
    if (!preview) return [];
    text = preview(args as Args, text);
    return [plain(text)];
  });
}
