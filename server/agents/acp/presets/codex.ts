import { readFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "smol-toml";
import { packageRoot } from "@/server/machine/package-root";
import { quote } from "@/server/sandbox/inside/quote.mjs";
import { onNode, PLATFORM, type Preset } from "./preset";

/** They work from the provider's side, run the repository's programs unasked, or go on after the turn has ended. */
const WITHHELD = ["plugins", "apps", "hooks", "image_generation", "goals", "unbounded_connection_retries"];

export const codex: Preset = {
  name: "@agentclientprotocol/codex-acp",
  needs: [`@openai/codex-${PLATFORM}`],
  start({ modules, state, settings, door, model }) {
    const config = {
      ...(model && { model: model.name }),
      model_provider: "belay",
      model_providers: {
        belay: { name: "Belay", base_url: `${door.url}/openai/v1`, env_key: "OPENAI_API_KEY", wire_api: "responses" },
      },
      approvals_reviewer: "user",
      // Its own sandbox cannot start inside Belay's.
      default_permissions: "belay",
      permissions: { belay: { filesystem: { ":root": "write" }, network: { enabled: true } } },
      // A login shell would replace the sandbox's PATH.
      allow_login_shell: false,
      web_search: "disabled",
      check_for_update_on_startup: false,
      analytics: { enabled: false },
      feedback: { enabled: false },
      features: Object.fromEntries(WITHHELD.map((name) => [name, false])),
    };
    return {
      script: `cat ${quote(`${settings}/codex.toml`)} > "$CODEX_HOME/config.toml"
        ${onNode(`${modules}/@agentclientprotocol/codex-acp/dist/index.js`)}`,
      env: {
        CODEX_HOME: state,
        // The session's settings, which stand above the repository's.
        CODEX_CONFIG: JSON.stringify(config),
        CODEX_PATH: `${settings}/codex`,
        MODEL_PROVIDER: "belay",
        NO_BROWSER: "1",
      },
      mode: "permission-profile:belay",
      files: {
        "codex.toml": stringify(config),
        "codex-asks.mjs": readFileSync(join(packageRoot(), "server/agents/acp/presets/codex-asks.mjs"), "utf8"),
        codex: `#!/bin/sh\n${onNode(`${settings}/codex-asks.mjs`, `${modules}/@openai/codex/bin/codex.js`)} "$@"\n`,
      },
    };
  },
};
