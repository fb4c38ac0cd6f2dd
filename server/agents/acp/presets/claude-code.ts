import { quote } from "@/server/sandbox/inside/quote.mjs";
import { MCP_SERVER } from "../translate";
import { onNode, PLATFORM, type Preset } from "./preset";

const ASKS = ["Bash", "Edit", "Write", "NotebookEdit", "Read", "Glob", "Grep", "WebFetch", "Monitor"];
/** They search from the provider's side, past the sandbox's network, change the mode, or leave the workspace. */
const WITHHELD = ["WebSearch", "EnterPlanMode", "ExitPlanMode", "EnterWorktree", "ExitWorktree"];

/** Its adapter declares Node 22, and the pinned version is tested on Belay's oldest. */
export const claudeCode: Preset = {
  name: "@agentclientprotocol/claude-agent-acp",
  needs: ["", "-musl"].map((libc) => `@anthropic-ai/claude-agent-sdk-${PLATFORM}${libc}/claude`),
  start: ({ modules, state, workspace, model }) => ({
    // The repository's settings are not read, which would also leave out its instructions.
    script: `echo ${quote(`@${workspace}/CLAUDE.md`)} > "$CLAUDE_CONFIG_DIR/CLAUDE.md"
      ${onNode(`${modules}/@agentclientprotocol/claude-agent-acp/dist/index.js`)}`,
    env: {
      CLAUDE_CONFIG_DIR: state,
      // Else its timings fill the trace. Errors still reach stderr.
      CLAUDE_AGENT_LOGS: `${state}/logs`,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
      CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR: "1",
      DISABLE_AUTOUPDATER: "1",
      NO_BROWSER: "1",
      ...(model && {
        ANTHROPIC_MODEL: model.name,
        ANTHROPIC_DEFAULT_HAIKU_MODEL: model.name,
        CLAUDE_CODE_SUBAGENT_MODEL: model.name,
      }),
    },
    mode: "default",
    sessionMeta: {
      claudeCode: {
        options: {
          // Else it pays for a request that names the session.
          title: "Belay",
          settingSources: ["user"],
          strictMcpConfig: true,
          promptSuggestions: false,
          allowDangerouslySkipPermissions: false,
          disallowedTools: WITHHELD,
          settings: {
            permissions: { ask: ASKS, allow: [`mcp__${MCP_SERVER}`] },
            sandbox: { enabled: false },
            skipWebFetchPreflight: true,
          },
        },
      },
    },
  }),
};
