import type { Component } from "@/server/harness/components";

interface Starter {
  /** What the component is for. */
  about: string;
  /** For a component with many files: an example of a name. */
  example?: string;
  path(name: string): string;
  text(name: string): string;
}

/** What a new file of each component begins as. Each is valid as it is. */
export const STARTERS: Record<Component, Starter> = {
  system_prompt: {
    about: "It replaces Belay’s own prompt, for which {{built_in}} stands.",
    path: () => "system-prompt.md",
    text: () => "{{built_in}}\n\n",
  },
  tool_descriptions: {
    about: "What the model is told about one tool. {{built_in}} stands for the tool’s own description.",
    example: "run_command",
    path: (name) => `tool-descriptions/${name}.md`,
    text: () => "{{built_in}}\n",
  },
  tools: {
    about: "A script that the agent can call. It runs in the agent’s sandbox, under the policy on commands.",
    example: "count_lines",
    path: (name) => `tools/${name}/tool.yaml`,
    text: () => `description: Count the lines of a file.
input:
  properties:
    path: { type: string }
  required: [path]
# The arguments come as JSON on stdin, and as $ARG_name. $BELAY_HERE is this folder.
run: wc -l -- "$ARG_path"
timeout: 30s
`,
  },
  middleware: {
    about: "A hook before or after calls. It can refuse one, add advice, or reshape what the model reads.",
    example: "no-force",
    path: (name) => `middleware/${name}/hook.yaml`,
    text: () => `tools: run_command
# The call comes as JSON on stdin. To let it pass, print nothing.
before: |
  if grep -q -e --force; then
    echo '{"refuse": "Do it without --force."}'
  fi
`,
  },
  skills: {
    about: "Instructions that the agent opens when they fit its task.",
    example: "release",
    path: (name) => `skills/${name}/SKILL.md`,
    text: (name) => `---\nname: ${name}\ndescription: What it does, and when to use it.\n---\n\nThe steps to follow.\n`,
  },
  subagents: {
    about: "What subagents are told, and what they may do.",
    path: () => "subagents.yaml",
    text: () => `enabled: true
instructions: Name the files and lines that your answer rests on.
# read_only: true
# tools: [read_file, search_files]
# at_once: 4
# per_run: 10
`,
  },
  memory: {
    about: "Notes that every brief holds.",
    example: "conventions",
    path: (name) => `memory/${name}.md`,
    text: () => "- Something that every run should know.\n",
  },
};

/** A name that has a slash is a path in the component's folder, such as a script beside a tool. */
export function newFile(component: Component, home: string, name: string): { path: string; text: string } {
  const { path, text } = STARTERS[component];
  const bare = name.trim().replace(/\.md$/i, "");
  return name.includes("/") ? { path: home + name.trim(), text: "" } : { path: path(bare), text: text(bare) };
}
