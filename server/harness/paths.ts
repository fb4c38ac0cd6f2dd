import { nearest } from "@/server/contract/nearest";
import { AGENT_TOOL, BUILT_IN_TOOLS, REMOTE_DOOR_TOOLS } from "@/server/contract/tools";
import { NAME, NAME_RULE } from "@/server/project/skill";
import { componentOf, COMPONENTS, plainPath } from "./components";
import type { HarnessProblem } from "./files";
import { whyOutside } from "./outside";

const MAX_PATH_BYTES = 255;
const HOMES = Object.values(COMPONENTS).map(({ home }) => home);
const TAKEN: string[] = [...BUILT_IN_TOOLS, ...REMOTE_DOOR_TOOLS, AGENT_TOOL];
const TOOL_NAME = /^(?=.{1,64}$)[a-z][a-z\d]*([_-][a-z\d]+)*$/;

/** Why no harness can hold a file at this path. */
export function whyNoSuchPath(path: string): string | undefined {
  if (/(^|\/)\.{0,2}(\/|$)|[\\\p{Cc}\p{Cs}]/u.test(path) || Buffer.byteLength(path) > MAX_PATH_BYTES) {
    return `This is no plain path inside the harness, such as memory/billing.md, of up to ${MAX_PATH_BYTES} bytes.`;
  }
  if (/(^|\/)\./.test(path)) return "A harness holds no dot files, because that is where credentials are kept.";
  const [top = "", name = "", ...inner] = plainPath(path).split("/");
  switch (componentOf(path)) {
    case undefined: {
      const near = nearest(name ? `${top}/` : top, HOMES);
      const fix = near ? `Did you mean ${near}?` : `A harness holds only ${HOMES.join(", ")}.`;
      return whyOutside(top.replace(/\..*/, "")) ?? `This is no part of a harness. ${fix}`;
    }
    case "tool_descriptions":
      return inner.length === 0 && /^[\w-]{1,128}\.md$/.test(name)
        ? undefined
        : "Name the file after its tool, such as tool-descriptions/run_command.md.";
    case "memory":
      return inner.length === 0 && name.endsWith(".md")
        ? undefined
        : "Memory is Markdown files, such as memory/api.md.";
    case "tools":
      if (inner.length === 0) return "Each tool has a folder of its own, such as tools/lint/tool.yaml.";
      if (TAKEN.includes(name)) {
        return `${name} is one of Belay's own tools, which a harness can describe and not replace. Choose another name.`;
      }
      return TOOL_NAME.test(name)
        ? undefined
        : 'A tool\'s name is up to 64 letters and digits, with a letter first and one "_" or "-" between words.';
    case "middleware":
      if (inner.length === 0) return "Each hook has a folder of its own, such as middleware/guard/hook.yaml.";
      return /^[a-z\d][\w-]{0,63}$/.test(name) ? undefined : 'A hook\'s name is up to 64 letters, digits, "_" and "-".';
    case "skills":
      if (inner.length === 0) return "Each skill has a folder of its own, such as skills/release/SKILL.md.";
      return NAME.test(name) ? undefined : `A skill's name is ${NAME_RULE}.`;
    case "system_prompt":
    case "subagents":
      return undefined;
  }
}

/** Files that one folder could not hold together on a file system that takes no notice of letter case. */
export function clashesAmong(paths: string[]): HarnessProblem[] {
  // Each file and folder as it was first spelt, a folder with a slash at its end.
  const seen = new Map<string, string>();
  return paths.flatMap((path) => {
    const names = path.split("/");
    for (let depth = 1; depth <= names.length; depth += 1) {
      const part = names.slice(0, depth).join("/");
      const other = seen.get(plainPath(part));
      if (other !== undefined && (part === path || other !== `${part}/`)) {
        return [{ path, reason: `This clashes with ${other}. Rename or remove one.` }];
      }
      seen.set(plainPath(part), part === path ? part : `${part}/`);
    }
    return [];
  });
}
