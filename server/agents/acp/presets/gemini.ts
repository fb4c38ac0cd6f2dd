import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import { stringify } from "smol-toml";
import { quote } from "@/server/sandbox/inside/quote.mjs";
import { MCP_SERVER, outputOf } from "../translate";
import { onNode, type Preset } from "./preset";

const PROGRAM = "@google/gemini-cli/bundle/gemini.js";

const SETTINGS = {
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, plan: { enabled: false } },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  security: { auth: { selectedType: "gemini-api-key" }, disableYoloMode: true, folderTrust: { enabled: false } },
  hooksConfig: { enabled: false },
  mcp: { allowed: [MCP_SERVER] },
  tools: { sandbox: false, discoveryCommand: "", shell: { enableInteractiveShell: false } },
};

/** An administrator's rules stand above the repository's. */
const POLICY = {
  rule: [
    { toolName: ["run_shell_command", "write_file", "replace", "read_file"], decision: "ask_user", priority: 900 },
    // They reach the web from the provider's side, past the sandbox's network.
    { toolName: ["google_web_search", "web_fetch"], decision: "deny", priority: 900 },
    { toolName: "*", mcpName: MCP_SERVER, decision: "allow", priority: 900 },
  ],
};

/** It sends no arguments. A command is its call's title, and its folder opens the explanation. */
function withCommand(call: ToolCallUpdate): ToolCallUpdate {
  if (call.kind !== "execute" || call.rawInput !== undefined) return call;
  return { ...call, rawInput: { command: call.title, cwd: /^\[in (.+?)\](?: |$)/.exec(outputOf(call))?.[1] } };
}

/** It skips system settings that root does not own, and without them it trusts no folder and starts no MCP server. */
function asUserSettings(file: string, home: string): string {
  const folder = quote(`${home}/.gemini`);
  return `mkdir -p ${folder} && cat ${quote(file)} > ${folder}/settings.json`;
}

function program(modules: string, settings: string, model: string | undefined): string {
  const flags = ["--acp", "--approval-mode=default", `--admin-policy=${settings}/gemini.toml`];
  return onNode(`${modules}/${PROGRAM}`, ...flags, ...(model ? [`--model=${model}`] : []));
}

export const gemini: Preset = {
  name: "@google/gemini-cli",
  needs: [PROGRAM],
  start: ({ modules, state, settings, model }) => ({
    script: [asUserSettings(`${settings}/gemini.json`, state), program(modules, settings, model?.name)].join(" && "),
    env: {
      GEMINI_CLI_HOME: state,
      GEMINI_CLI_SYSTEM_SETTINGS_PATH: `${settings}/gemini.json`,
      GEMINI_CLI_NO_RELAUNCH: "1",
      NO_BROWSER: "1",
    },
    amend: withCommand,
    files: { "gemini.json": JSON.stringify(SETTINGS), "gemini.toml": stringify(POLICY) },
  }),
};
