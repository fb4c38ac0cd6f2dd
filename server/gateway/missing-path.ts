import { nearestPaths } from "@/server/workspace/files/nearby";
import type { Gateway } from "./tool";

/** What the last checkpoint holds that is like a missing path, as a line to follow the error. */
export async function pathsLike({ store, recorder }: Gateway, wanted: string): Promise<string> {
  const files = await store.listPaths(recorder.run.tree);
  const paths = new Set(files);
  for (const file of files) {
    for (let end = file.indexOf("/"); end !== -1; end = file.indexOf("/", end + 1)) paths.add(file.slice(0, end));
  }
  const near = nearestPaths(wanted, paths);
  return near.length > 0 ? `\nThe nearest paths: ${near.map((path) => JSON.stringify(path)).join(", ")}` : "";
}
