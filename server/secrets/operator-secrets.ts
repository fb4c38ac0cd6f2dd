import { isPlaceholder } from "@/server/base/placeholder";
import { SECRET } from "@/server/contract/kinds/read-back";
import type { Environment } from "@/server/machine/settings";

const PREFIX = "BELAY_SECRET_";
const OWN_KEYS =
  /^((ANTHROPIC|OPENAI|GEMINI|BELAY_COMPATIBLE)_API_KEY|BELAY_(ENCRYPTION_KEY|METRICS_TOKEN|OIDC_CLIENT_SECRET|SMTP_URL|S3_SECRET_ACCESS_KEY|S3_SESSION_TOKEN))$/;
/** A tool's `confirm.callback` names its secret bare. */
const CALLBACK = /"callback":"(\w+)"/g;

export type NamedValue = [name: string, value: string];

export function operatorSecretOf(env: Environment, name: string): string | undefined {
  return env[PREFIX + name]?.trim() || undefined;
}

/** Those of the operator's secrets that a parsed contract names. */
export function operatorSecretsFor(contract: unknown, env: Environment): Record<string, string> {
  const json = JSON.stringify(contract);
  const names = [...json.matchAll(SECRET), ...json.matchAll(CALLBACK)].map(([, name = ""]) => name);
  return Object.fromEntries(
    names.flatMap((name): NamedValue[] => {
      const value = operatorSecretOf(env, name);
      return value === undefined ? [] : [[name, value]];
    }),
  );
}

/** What must stay hidden of the environment, by the name of its variable. A run also hides each secret that it uses. */
export function privateValuesOf(env: Environment): NamedValue[] {
  return Object.entries(env)
    .map(([name, value = ""]): NamedValue => [name, value.trim()])
    .filter(([name, value]) => (name.startsWith(PREFIX) || OWN_KEYS.test(name)) && !isPlaceholder(value));
}
