import { maskLogWith } from "@/server/machine/log";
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

/** Teaches the redactor the project's secrets and the environment's as they are now, and gives the project's. */
export async function teachCurrent(redactor: Redactor, store: SecretStore): Promise<OpenSecret[]> {
  const stored = await openSecrets(store);
  teach(redactor, [...stored.map(({ name, value }): NamedValue => [name, value]), ...privateValuesOf(store.settings.env)]);
  return stored;
}
