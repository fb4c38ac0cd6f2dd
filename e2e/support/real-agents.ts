import { call } from "./scripts";

const BROKEN = "a - b";
const FIXED = "a + b";
const PATCH = `*** Begin Patch
*** Update File: src/add.js
@@
-exports.add = (a, b) => ${BROKEN};
+exports.add = (a, b) => ${FIXED};
*** End Patch`;

/** For each preset: a model that it knows, and how that model would call the program's own tools and Belay's. */
export const REAL_AGENTS = {
  "claude-code": {
    model: "anthropic/claude-sonnet-4-5",
    read: call("Read", { file_path: "src/add.js" }),
    fix: call("Edit", { file_path: "src/add.js", old_string: BROKEN, new_string: FIXED }),
    shell: (command) => call("Bash", { command }),
    belay: (tool, args) => call(`mcp__belay__${tool}`, args),
  },
  codex: {
    model: "openai/gpt-5.1",
    read: call("exec_command", { cmd: "cat src/add.js" }),
    fix: call("exec_command", { cmd: `apply_patch <<'EOF'\n${PATCH}\nEOF` }),
    shell: (cmd) => call("exec_command", { cmd }),
    belay: (tool, args) => ({ calls: [{ tool, args, namespace: "mcp__belay" }] }),
  },
  opencode: {
    model: "anthropic/claude-sonnet-4-5",
    read: call("read", { filePath: "src/add.js" }),
    fix: call("edit", { filePath: "src/add.js", oldString: BROKEN, newString: FIXED }),
    shell: (command) => call("bash", { command, description: "A command" }),
    belay: (tool, args) => call(`belay_${tool}`, args),
  },
  gemini: {
    model: "google/gemini-2.5-pro",
    read: call("read_file", { file_path: "src/add.js" }),
    fix: call("replace", { file_path: "src/add.js", instruction: "Add.", old_string: BROKEN, new_string: FIXED }),
    shell: (command) => call("run_shell_command", { command }),
    belay: (tool, args) => call(`mcp_belay_${tool}`, args),
  },
};
