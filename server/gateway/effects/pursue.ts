import { crashPoint } from "@/server/machine/crash-points";
import { classOf } from "@/server/policy/defaults";
import { standingOf, type Effect, type EffectMove } from "@/server/run/effects";
import type { ToolFacts } from "@/server/run/rights";
import { approvalOf, effectOf, type OpenCall } from "@/server/run/state";
import { sendOutside, toldAs, type Answer } from "../outside/call";
import { confirmation, reconciliation } from "../outside/read-back";
import { contractDeclarationOf, ruledCall } from "../ruled-call";
import type { Cleared } from "../screen";
import type { Gateway, Outcome } from "../tool";
import { prepareEffect } from "./prepare";
import { haltsAtStopSwitch } from "./stop-switch";

const MAX_SENDS = 4;
const MAX_LOOK_UPS = 5;
const FIRST_PAUSE_MS = 500;
const MAX_PAUSE_MS = 60_000;
/** Services commonly forget an Idempotency-Key after a day. */
const KEY_LIFETIME_MS = 23 * 60 * 60_000;

const DO_NOT_REPEAT = "Do not send it again. The run cannot be verified until a person says what became of it.";

/** One effect on its way. Each function below returns the call's outcome, or nothing when the run has to wait. */
interface Pursuit {
  gateway: Gateway;
  tool: ToolFacts;
  effect(): Effect;
  move(move: Omit<EffectMove, "effectId">): void;
}

/** Sends a cleared call for the first time. */
export function startEffect(
  gateway: Gateway,
  call: OpenCall,
  cleared: Cleared<ToolFacts>,
): Promise<Outcome | undefined> {
  const { recorder } = gateway;
  const { tool, args, decision } = cleared;
  prepareEffect(recorder, call, cleared);
  recorder.record({ type: "call.started", callId: call.id, tool: tool.name, decision });
  const by = approvalOf(recorder.run, call)?.answer?.by;
  return send(pursuitOf(gateway, call), { args, by, detail: by ? undefined : `Allowed by ${decision.rule}.` });
}

/** Goes on with an effect that an earlier step, or a worker that has since died, sent. */
export async function pursueEffect(gateway: Gateway, call: OpenCall): Promise<Outcome | undefined> {
  const pursuit = pursuitOf(gateway, call);
  const { state, detail } = pursuit.effect();
  if (state === "executed") return confirm(pursuit, undefined);
  if (state !== "approved") return conclude(pursuit, undefined);
  const cause =
    pursuit.effect().deferrals > 0 && detail ? detail : "Belay was interrupted after it had committed to send this.";
  if (await mayResend(pursuit)) {
    return (await haltsAtStopSwitch(gateway)) ? undefined : send(pursuit, { detail: "Sent again with the same key." });
  }
  if (pursuit.tool.behaviour.reconcile) return reconcile(pursuit);
  pursuit.move({ state: "unknown", detail: cause });
  return undefined;
}

function pursuitOf(gateway: Gateway, { id, name }: OpenCall): Pursuit {
  const { recorder } = gateway;
  const effect = (): Effect => {
    const call = recorder.run.openCalls.find((each) => each.id === id);
    return (call && effectOf(recorder.run, call)) ?? missing(`effect of the call ${id}`);
  };
  const tool = recorder.run.tools.find((each) => each.name === name) ?? missing(`tool ${name}`);
  return {
    gateway,
    tool,
    effect,
    move: (move) => recorder.record({ type: "effect.moved", effectId: effect().id, ...move }),
  };
}

function missing(what: string): never {
  throw new Error(`The journal has no ${what}.`);
}

async function send(pursuit: Pursuit, intent: Omit<EffectMove, "effectId" | "state">): Promise<Outcome | undefined> {
  const { gateway, tool, effect, move } = pursuit;
  move({ state: "approved", ...intent });
  crashPoint("effect.before_intent");
  await gateway.recorder.commit();
  crashPoint("effect.after_intent");
  const answer = await sendOutside(gateway, tool, effect().args, effect().id);
  crashPoint("effect.after_send");

  const { outcome, detail, result, withheld } = answer;
  if (withheld) {
    move({ state: "validated", withheld, detail });
    await gateway.recorder.commit();
    return undefined;
  }
  if (outcome === "done" || outcome === "accepted") {
    move({ state: "executed", detail, result });
    if (outcome === "done" && !tool.behaviour.confirm) move({ state: "verified", detail });
    await gateway.recorder.commit();
    crashPoint("effect.after_executed");
    return confirm(pursuit, answer);
  }
  // The failure of a second send says nothing about the first.
  if (outcome === "failed" && effect().sends === 1) {
    move({ state: "failed", detail });
    return conclude(pursuit, answer);
  }
  if (hasSendsLeft(pursuit) || tool.behaviour.reconcile) return defer(pursuit, detail, pauseAfter(effect().sends - 1));
  move({ state: "unknown", detail });
  // A service that broke down is news that the agent can work with. After silence, only a person can say how things stand.
  return outcome === "unclear" ? conclude(pursuit, answer) : undefined;
}

function hasSendsLeft({ gateway: { recorder, settings }, tool, effect }: Pursuit): boolean {
  const { run } = recorder;
  const { risk, setBy } = classOf(run.policy, ruledCall(run, settings, tool, effect().args));
  // A second person approved one call. On the author's word alone it must not become four.
  const isAuthorsWord = risk === "irreversible" && setBy !== "contract" && contractDeclarationOf(run, tool);
  return tool.behaviour.idempotent && !isAuthorsWord && effect().sends < MAX_SENDS;
}

/** The approval and the promise of idempotency were both for one definition of the tool. */
async function mayResend(pursuit: Pursuit): Promise<boolean> {
  const { gateway, tool, effect } = pursuit;
  if (!hasSendsLeft(pursuit) || Date.now() - Date.parse(effect().sentAt ?? "") > KEY_LIFETIME_MS) return false;
  const listed = await gateway.toolbox.source(tool.source).list(gateway.signal);
  return listed.ok && listed.tools.some(({ name, definition }) => name === tool.name && definition === tool.definition);
}

async function reconcile(pursuit: Pursuit): Promise<Outcome | undefined> {
  const { gateway, tool, effect, move } = pursuit;
  const { answer, detail, result } = await reconciliation(gateway, tool, effect());
  if (answer === "yes") {
    move({ state: "executed", detail, result });
    if (!tool.behaviour.confirm) move({ state: "verified", detail });
    return confirm(pursuit, undefined);
  }
  const { sentAt = "", deferrals } = effect();
  if (answer === "open") {
    if (deferrals < MAX_LOOK_UPS) return defer(pursuit, detail, pauseAfter(deferrals));
    move({ state: "unknown", detail });
    return undefined;
  }
  // The service may still be at work on it, so its absence counts only after twice the tool's timeout.
  const earlyByMs = Date.parse(sentAt) + 2 * tool.behaviour.timeoutMs - Date.now();
  if (earlyByMs > 0) return defer(pursuit, detail, Math.min(earlyByMs, pauseAfter(deferrals)));
  move({ state: "failed", detail });
  return conclude(pursuit, undefined);
}

async function confirm(pursuit: Pursuit, answer: Answer | undefined): Promise<Outcome | undefined> {
  const { gateway, tool, effect, move } = pursuit;
  const terms = tool.behaviour.confirm;
  if (standingOf(effect()) !== "executed") return conclude(pursuit, answer);
  if (!terms) {
    move({ state: "executed", givenUp: true, detail: `${effect().detail} The tool has no "confirm" to check it by.` });
    return conclude(pursuit, answer);
  }

  const found = terms.url === undefined ? undefined : await confirmation(gateway, tool, effect());
  crashPoint("effect.after_confirm");
  if (found && found.answer !== "open") {
    move({ state: found.answer === "yes" ? "verified" : "failed", detail: found.detail });
    return conclude(pursuit, answer);
  }
  const detail = found?.detail ?? "Its callback has not come.";
  const leftMs = Date.parse(effect().movedAt) + terms.withinMs - Date.now();
  if (leftMs > 0) return defer(pursuit, detail, found ? Math.min(leftMs, pauseAfter(effect().deferrals)) : leftMs);
  move({ state: "executed", givenUp: true, detail: `Not confirmed within ${terms.withinMs / 1000} s. ${detail}` });
  return conclude(pursuit, answer);
}

export function pauseAfter(tries: number): number {
  return Math.min(FIRST_PAUSE_MS * 2 ** tries, MAX_PAUSE_MS);
}

function defer({ gateway, effect }: Pursuit, detail: string, pauseMs: number): undefined {
  const until = new Date(Date.now() + pauseMs).toISOString();
  gateway.recorder.record({ type: "effect.deferred", effectId: effect().id, until, detail });
  return undefined;
}

/** What the agent is told. `answer` is at hand only in the step that sent the call. */
function conclude({ tool, effect }: Pursuit, answer: Answer | undefined): Outcome {
  const { state, detail = "", result, settledBy } = effect();
  const said = answer ?? {
    output: result === undefined || typeof result === "string" ? result : JSON.stringify(result),
  };
  const how = settledBy
    ? `${settledBy.name} says that it ${state === "verified" ? "took" : "did not take"} place. ${detail}`
    : detail;
  if (state === "verified") return toldAs("ok", tool, said, [`Done. ${how}`.trim()]);
  if (state === "failed") return toldAs("error", tool, said, [how]);
  const standing = state === "unknown" ? "Whether it took place is unknown." : "It was accepted, but is not confirmed.";
  return toldAs("error", tool, said, [`${how} ${standing} ${DO_NOT_REPEAT}`]);
}
