import { findingIn, isAbout, isSigned, type Callback } from "@/server/gateway/effects/signed-callback";
import { effectIn } from "@/server/journal/effects";
import type { Journal } from "@/server/journal/journal";
import { readRun } from "@/server/journal/read";
import { log } from "@/server/machine/log";
import type { Settings } from "@/server/machine/settings";
import { isSettled } from "@/server/run/effects";
import { openVault, type Vault } from "@/server/secrets/vault";
import { tellOutcome } from "./settle";

export interface CallbackAnswer {
  /** `open`: it is genuine, and shows neither success nor failure. `unbound`: genuine, but not about this effect. */
  kind: "taken" | "open" | "early" | "unbound" | "refused";
  message: string;
}

/** One answer for every cause, so that a stranger learns nothing about which effects exist. */
const REFUSED: CallbackAnswer = {
  kind: "refused",
  message: "No effect takes this callback. Check its address, its Standard Webhooks signature and its timestamp.",
};
const TAKEN: CallbackAnswer = { kind: "taken", message: "The effect is settled." };

/** Takes a service's signed word on an effect, at any time after its intent was committed. */
export async function receiveCallback(
  settings: Settings,
  journal: Journal,
  effectId: string,
  callback: Callback,
): Promise<CallbackAnswer> {
  const row = await journal.database.prisma.effect.findUnique({ where: { id: effectId }, include: { run: true } });
  if (!row) return REFUSED;
  const effect = effectIn(row);
  const run = await readRun(journal, row.run);
  const terms = run.tools.find(({ name }) => name === effect.tool)?.behaviour.confirm;
  if (terms?.callback === undefined) return REFUSED;
  const vault = await openVault(settings, journal.database, run);
  if (!(await isGenuine(callback, vault, terms.callback))) return REFUSED;
  if (!isAbout(callback, effectId)) {
    return { kind: "unbound", message: "The webhook-id, or else the body, must hold this effect's key and no other." };
  }
  if (isSettled(effect)) return TAKEN;

  const { answer, detail } = await findingIn(callback, terms, effect, vault);
  // A condition on `result` cannot be met until Belay has journalled the service's answer.
  if (answer === "open" && effect.state === "approved" && /\bresult\b/.test(`${terms.until} ${terms.failed}`)) {
    return { kind: "early", message: "Belay has not read the answer to the call yet. Send this again in a moment." };
  }
  if (answer === "open") return { kind: "open", message: detail };
  await tellOutcome(
    journal,
    vault,
    row.runId,
    { effectId, state: answer === "yes" ? "verified" : "failed", detail },
    () => true,
  );
  return TAKEN;
}

async function isGenuine(callback: Callback, vault: Vault, name: string): Promise<boolean> {
  const unusable = (problem: string): false => {
    log.warn(`A callback could not be checked. ${problem}`);
    return false;
  };
  const secret = await vault.reveal(name, null);
  if (!secret.ok) return unusable(secret.problem);
  try {
    return isSigned(callback, secret.value);
  } catch {
    // The library's own message may quote the secret.
    return unusable(`The secret ${name} begins with whsec_, and the rest is not base64.`);
  }
}
