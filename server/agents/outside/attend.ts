import { setTimeout as sleep } from "node:timers/promises";
import { newId } from "@/server/base/ids";
import { idleLimitMs } from "@/server/contract/agent";
import { saveCheckpoint } from "@/server/gateway/checkpoint";
import type { Gateway } from "@/server/gateway/tool";
import type { Stop } from "@/server/run/records";
import { exceededBudget, silenceStop } from "@/server/run/stops";
import { CannotRun } from "@/server/verify/cannot-run";
import { driveCommand } from "./command";
import { Desk, type Driver } from "./desk";
import { AgentFault, loginFault } from "./fault";

/** An agent's own tools change files unannounced, so a crash loses at most this much of its work. */
const CHECKPOINT_MS = 15_000;

/** Who keeps an agent's desk from one step to the next. */
export interface Host {
  desk: Desk | undefined;
  /** Ends the agent's process, and checkpoints what it left. */
  sendAgentAway(): Promise<void>;
}

/** One step beside an agent in the sandbox: starts it if need be, and sees to the next thing that happens. */
export async function attendAgent(gateway: Gateway, host: Host, news: Promise<void>): Promise<void> {
  const { recorder, signal } = gateway;
  const desk = host.desk ?? (await startAgent(gateway, host));
  if (!desk) return;
  const untilSilent = idleLimitMs(recorder.run.contract.agent) - desk.silentMs;
  const untilCheckpoint = desk.checkpointedAt + CHECKPOINT_MS - Date.now();
  await firstOf([desk.stirred(), news], Math.min(untilSilent, untilCheckpoint), signal);
  if (signal.aborted) {
    await host.sendAgentAway();
    await recorder.commit();
    throw signal.reason;
  }

  // Before its next call is ruled on, since a download makes the run untrusted.
  gateway.recordVisits();
  await desk.serve();
  const { ending } = desk;
  const isSilent = desk.silentMs >= idleLimitMs(recorder.run.contract.agent);
  if (ending || isSilent) await host.sendAgentAway();
  else if (Date.now() - desk.checkpointedAt >= CHECKPOINT_MS) {
    await saveCheckpoint(gateway, undefined);
    desk.checkpointedAt = Date.now();
  }

  const fail = (stop: Stop): void => {
    // An agent that Belay cut off fails too, and that is not the cause.
    if (!recorder.run.stop) recorder.record({ type: "agent.failed", stop: { ...stop, stderr: desk.stderr.lines } });
  };
  if (!ending) {
    if (isSilent) fail(desk.printed.endsInLogin ? loginFault().stop : silenceStop(recorder.run));
  } else if ("summary" in ending) {
    recorder.record({ type: "agent.called", call: { id: newId("call"), name: "finish", args: ending } });
  } else if (ending.error instanceof AgentFault) {
    fail(ending.error.stop);
  } else if (!recorder.run.stop) {
    await recorder.commit();
    throw ending.error;
  }
  await recorder.commit();
}

async function startAgent(gateway: Gateway, host: Host): Promise<Desk | undefined> {
  const { recorder } = gateway;
  const exceeded = exceededBudget(recorder.run);
  if (exceeded) {
    recorder.record({ type: "budget.exhausted", budget: exceeded.reason === "usd" ? "usd" : "turns" });
    return undefined;
  }
  const session = await gateway.session().catch((error: unknown) => {
    if (!(error instanceof CannotRun)) throw error;
    const detail = `${error.message} Fix that service and start the contract again.`;
    recorder.record({ type: "agent.failed", stop: { reason: "setup_failed", detail } });
  });
  if (!session) return undefined;
  const desk = new Desk(gateway, session);
  host.desk = desk;
  desk.start(driverOf(desk));
  return desk;
}

function driverOf({ run }: Desk): Driver {
  if (run.contract.agent.acp === undefined) return driveCommand;
  // The protocol's library is loaded only for the runs that speak it.
  return async (desk) => (await import("../acp/drive")).driveAcp(desk);
}

/** Resolves when one of `events` does, after `ms`, or on `signal`. */
export async function firstOf(events: Promise<void>[], ms: number, signal: AbortSignal): Promise<void> {
  const done = new AbortController();
  const end = (): void => done.abort();
  signal.addEventListener("abort", end);
  try {
    if (!signal.aborted) await Promise.race([...events, sleep(Math.max(0, ms), undefined, done).catch(() => {})]);
  } finally {
    end();
    signal.removeEventListener("abort", end);
  }
}
