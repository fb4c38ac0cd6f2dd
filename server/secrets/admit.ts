import { BelayError } from "@/server/base/errors";
import type { Actor } from "@/server/run/records";
import { teach, teachCurrent } from "./known";
import type { NamedValue } from "./operator-secrets";
import { secretIn } from "./redaction/data";
import { Redactor } from "./redaction/redactor";
import { sealRunSecrets } from "./run-secrets";
import type { SecretStore } from "./store";
import { checkedValue } from "./value";

/** Guards what is stored as it was written, before any vault is open: a contract, or a tool's declaration. */
export interface Admission {
  sealedSecrets: string | undefined;
  /** Throws when the text or data holds a secret's value. Redacting would change its meaning. */
  refuseSecretsIn(what: string, data: unknown): void;
}

/** `secrets` are the BELAY_SECRET_* values that came with the request. */
export async function admit(
  store: SecretStore,
  { author, secrets = {} }: { author: Actor; secrets?: Record<string, string> | undefined },
): Promise<Admission> {
  if (Object.keys(secrets).length > 0 && author.kind !== "operator") {
    const fix = "Store them with secrets.set instead.";
    throw new BelayError("bad_input", `Only the operator's own command line may give secrets to a run. ${fix}`);
  }
  const given = Object.entries(secrets).map(([name, value]): NamedValue => [
    name,
    checkedValue(value, `BELAY_SECRET_${name}`),
  ]);
  const redactor = new Redactor();
  teach(redactor, given);
  await teachCurrent(redactor, store);
  return {
    sealedSecrets: await sealRunSecrets(store, given),
    refuseSecretsIn(what, data) {
      const name = secretIn(redactor, data);
      if (name === undefined) return;
      const fix = 'Remove it. Where a request needs it, write "${secrets.NAME}".';
      throw new BelayError("bad_input", `${what} holds the value of the secret ${name}, and would be stored. ${fix}`);
    },
  };
}
