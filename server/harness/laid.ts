import { SKILL_FILE } from "@/server/project/skill";
import { textOf, type HarnessFile } from "./files";

/** A file as a sandbox gets it: in a folder that has the name which Belay uses, and if it is a script, able to run. */
export function asLaid(file: HarnessFile): HarnessFile {
  const names = file.path.split("/").map((name, depth) => {
    if (depth === 2 && name.toLowerCase() === SKILL_FILE.toLowerCase()) return SKILL_FILE;
    return depth < 2 ? name.toLowerCase() : name;
  });
  const path = names.join("/");
  const start = textOf({ bytes: file.bytes.subarray(0, 8) });
  // A shell takes a BOM or a CR for part of a command, and a browser or Windows saves no exec bit.
  const script = start?.startsWith("#!") || /\.(ba)?sh$/i.test(path) ? textOf(file) : undefined;
  return script === undefined ? { ...file, path } : { path, bytes: Buffer.from(script), executable: true };
}
