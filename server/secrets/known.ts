import { maskLogWith } from "@/server/machine/log";
import type { Environment } from "@/server/machine/settings";
import { privateValuesOf, type NamedValue } from "./operator-secrets";
import { Redactor } from "./redaction/redactor";
import { openSecrets, type OpenSecret, type SecretStore } from "./store";

/** A log line belongs to no project, so it is held against every secret that this process has seen. */
const everSeen = new Redactor();

export function teach(redactor: Redactor, values: Iterable<NamedValue>): void {
  for (const [name, value] of values) {
    redactor.learn(name, value);
    everSeen.learn(name, value);
  }
  maskLogWith((line) => everSeen.redact(line));
}

/** Teaches the redactor the project's secrets and the environment's as they are now. */
export async function teachCurrent(redactor: Redactor, store: SecretStore): Promise<void> {
  teachAll(redactor, await openSecrets(store), store.settings.env);
}

export function teachAll(redactor: Redactor, stored: OpenSecret[], env: Environment): void {
  teach(redactor, [...stored.map(({ name, value }): NamedValue => [name, value]), ...privateValuesOf(env)]);
}
