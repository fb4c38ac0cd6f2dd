import { quote } from "@/server/sandbox/inside/quote.mjs";
import { PLATFORM, type Preset } from "./preset";

/** `opencode-ai` would download every build for this system, and pick one by the processor. The baseline runs on all. */
const BUILD = `opencode-${PLATFORM}${process.arch === "x64" ? "-baseline" : ""}`;
const PROGRAM = `${BUILD}/bin/opencode`;

const PERMISSION = {
  bash: "ask",
  edit: "ask",
  read: "ask",
  grep: "ask",
  glob: "ask",
  webfetch: "ask",
  websearch: "deny",
  // It does not pass a subagent's permission requests on, so that one would wait for ever.
  task: "deny",
  // The sandbox and Belay's own loop detection see to these.
  external_directory: "allow",
  doom_loop: "allow",
};

export const opencode: Preset = {
  name: BUILD,
  needs: [PROGRAM],
  start({ modules, state, workspace, door, model, providers }) {
    const at = (path: string): { options: Record<string, string> } => ({
      options: { baseURL: door.url + path, apiKey: door.token },
    });
    const provider: Record<string, object> = {
      anthropic: at("/anthropic/v1"),
      openai: at("/openai/v1"),
      google: at("/google/v1beta"),
      compatible: { ...at("/openai/v1"), npm: "@ai-sdk/openai-compatible" },
    };
    // Naming the model lets it use one that is newer than its own list.
    if (model) provider[model.provider] = { ...provider[model.provider], models: { [model.name]: {} } };
    const id = model && `${model.provider}/${model.name}`;
    const config = {
      provider,
      enabled_providers: model ? [model.provider] : providers,
      model: id,
      small_model: id,
      permission: PERMISSION,
      instructions: [`${workspace}/AGENTS.md`],
      agent: { title: { disable: true } },
      experimental: { continue_loop_on_deny: true },
      share: "disabled",
      autoupdate: false,
      snapshot: false,
      // Both run the repository's programs unasked.
      formatter: false,
      lsp: false,
    };
    return {
      script: `exec ${quote(`${modules}/${PROGRAM}`)} acp`,
      mirrorsEdits: true,
      env: {
        OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
        OPENCODE_DB: `${state}/opencode.db`,
        OPENCODE_PURE: "1",
        OPENCODE_DISABLE_PROJECT_CONFIG: "1",
        OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
        OPENCODE_DISABLE_MODELS_FETCH: "1",
        OPENCODE_DISABLE_AUTOUPDATE: "1",
        OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
      },
    };
  },
};
