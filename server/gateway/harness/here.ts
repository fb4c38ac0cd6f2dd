import { harnessFile } from "@/server/base/shelf";
import { quote } from "@/server/sandbox/inside/quote.mjs";

/** Sets `$BELAY_HERE` to a folder of the harness. */
export function hereLine(folder: string): string {
  return `export BELAY_HERE="$BELAY_FILES"/${quote(harnessFile(folder))}`;
}
