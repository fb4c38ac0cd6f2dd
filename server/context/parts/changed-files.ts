import { oneLine } from "@/server/base/visible";
import { section, type Part } from "../part";

const PATH_CHARACTERS = 200;

export const CHANGED_FILES: Part = {
  name: "changed_files",
  title: "Changed files",
  cut: "start",
  isDurable: true,
  text: ({ context: { changes, hasMoreChanges } }) =>
    section("Files changed in this run", [
      ...changes.map(({ path, change }) => `${oneLine(path, PATH_CHARACTERS)}: ${change}`),
      ...(hasMoreChanges ? ["And others."] : []),
    ]),
};
