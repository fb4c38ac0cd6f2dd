import type { RunState } from "@/server/run/state";
import { section, type Part } from "../part";

export const CHILD: Part = { name: "child", title: "Terms of a child run", cut: "never", text: childSection };

function childSection({ parent }: RunState): string {
  if (parent?.role !== "subagent") return "";
  const missing = "Ignored files, such as what your parent built or installed, and its background jobs are not here.";
  if (!parent.readOnly) return section("Your copy of the files", [missing, "Ignored files that you make are lost."]);
  return section("You are read-only", [
    missing,
    "Your files are a copy that is thrown away, so only your summary counts. Put all that you found in it.",
    "Your commands have no network, whatever is said above, and you can send nothing to the outside.",
  ]);
}
