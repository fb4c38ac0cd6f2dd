import { EXAMPLE_SOURCE } from "./templates";

const EXAMPLE_MODELS: Record<string, string> = {
  anthropic: "claude-sonnet-5-5",
  openai: "gpt-5.6-terra",
  google: "gemini-3.8-flash",
  compatible: "qwen3-coder",
};

export interface Models {
  providers: string[];
  defaultModel: string | null;
}

export function exampleModel({ providers, defaultModel }: Models): string {
  const [provider = "anthropic"] = providers;
  return defaultModel ?? `${provider}/${EXAMPLE_MODELS[provider] ?? "MODEL"}`;
}

export function starterContract(models: Models): string {
  return `name: fix-rounding
objective: Invoice totals round half up to the cent.

workspace:
  # A git URL, or an absolute path under a folder that the server's BELAY_ROOTS lists.
  source: ${EXAMPLE_SOURCE}
  setup: npm ci

# What the agent may change, and what it may not.
scope:
  - src/**
constraints:
  - protect: [test/**, package.json]

# What proves it. Belay runs these itself, on a fresh copy.
acceptance:
  - name: tests
    run: npm test

# What waits for a person.
approval_required:
  - command: git push

budget: { attempts: 3, minutes: 30, usd: 5 }
agent:
  model: ${exampleModel(models)}
`;
}
