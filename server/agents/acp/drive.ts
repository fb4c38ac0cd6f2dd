import { setTimeout as sleep } from "node:timers/promises";
import {
  client,
  RequestError,
  type ClientContext,
  type PromptResponse,
  type StopReason,
} from "@agentclientprotocol/sdk";
import { messageOf } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { messageText } from "@/server/context/messages";
import { outsideBrief } from "@/server/context/outside-brief";
import { ACP_PRESETS } from "@/server/contract/agent";
import { MAX_IDLE_REPLIES } from "@/server/run/fold-turns";
import { untoldMessages } from "@/server/run/outside";
import { Dismissed, type Desk } from "../outside/desk";
import { openDoor } from "../outside/door";
import { AgentFault, loginFault, wantsLogin } from "../outside/fault";
import { Speech } from "../outside/speech";
import { openLink, protocolFault } from "./link";
import { Listener } from "./listener";
import { prepareStart } from "./prepare";
import { openSession } from "./session";
import { MAX_OPEN_CALLS, ToolCalls } from "./tool-calls";

const AUTH_REQUIRED = -32_000;
const ERROR_CHARACTERS = 400;
/** Within the desk's farewell. */
const EXIT_MS = 1500;

const UNFINISHED: Record<Exclude<StopReason, "end_turn">, string> = {
  max_tokens: "hit the output limit",
  max_turn_requests: "hit your own limit on requests",
  refusal: "was refused by the model",
  cancelled: "was broken off",
};
const AFTER_RESTART = "Any other call that you had begun may not have taken place. Look before you rely on it.\n";

/** One process of `agent.acp`. A turn that it ends by itself, with nothing left to tell it, is its "done". */
export async function driveAcp(desk: Desk): Promise<string> {
  const door = await openDoor(desk);
  const { start, workspace, label } = await prepareStart(desk, door);
  const speech = new Speech(desk);
  const calls = new ToolCalls(desk, workspace, start.amend);
  const listener = new Listener(desk, speech, calls);
  const link = await openLink(desk, start, speech, (message) => listener.wants(message));

  let sessionId: string | undefined;
  const endTurn = async (): Promise<void> => {
    if (sessionId !== undefined) await connection.agent.notify("session/cancel", { sessionId }).catch(() => {});
  };
  const limitCalls = (): void => {
    if (calls.openCount > MAX_OPEN_CALLS) link.fail(protocolFault(`it has over ${MAX_OPEN_CALLS} calls open at once.`));
  };
  const app = client({ name: "belay" })
    .onNotification("session/update", ({ params }) => {
      listener.update(params.update);
      limitCalls();
    })
    .onRequest("session/request_permission", ({ params }) => {
      limitCalls();
      return listener.permit(params, endTurn);
    });
  if (start.mirrorsEdits) app.onRequest("fs/write_text_file", () => ({}));
  const connection = app.connect(link.stream);
  desk.dismissed.addEventListener("abort", () => void endTurn());

  const converse = async (): Promise<string> => {
    const { agent } = connection;
    const session = await openSession({ agent, listener, start, door, workspace, earlier: desk.run.outside.session });
    sessionId = session.id;
    speech.flush();
    const brief = await desk.inTurn(() => {
      const resumed = session.isResumed || undefined;
      desk.supplies.recorder.record({ type: "agent.started", program: label, session: session.id, resumed });
      return outsideBrief(desk.run) + (desk.run.outside.starts > 1 ? `\n${AFTER_RESTART}` : "");
    });
    await calls.settle();
    listener.isPrompted = true;
    await takeTurns({ desk, agent, calls, speech, sessionId }, brief);
    // Some agents print a stack trace when their input closes.
    speech.end();
    return listener.summary.trim();
  };

  try {
    return await Promise.race([converse(), link.broken.then((fault) => Promise.reject(fault))]);
  } catch (error) {
    throw faultOf(error, desk);
  } finally {
    speech.flush();
    link.hangUp();
    await calls.settle().catch(() => {});
    await Promise.race([link.broken, sleep(EXIT_MS, undefined, { ref: false })]);
    connection.close();
    speech.flush();
  }
}

interface Conversation {
  desk: Desk;
  agent: ClientContext;
  calls: ToolCalls;
  speech: Speech;
  sessionId: string;
}

async function takeTurns({ desk, agent, calls, speech, sessionId }: Conversation, brief: string): Promise<void> {
  for (let text: string | undefined = brief, idle = 0; text !== undefined;) {
    desk.dismissed.throwIfAborted();
    const seen = calls.seen;
    const { stopReason }: PromptResponse = await agent.request("session/prompt", {
      sessionId,
      prompt: [{ type: "text", text }],
    });
    speech.flush();
    await calls.settle();
    desk.dismissed.throwIfAborted();

    if (stopReason !== "end_turn" && calls.news.length === 0) {
      if (!Object.hasOwn(UNFINISHED, stopReason)) throw protocolFault("its turn ended for no known reason.");
      idle = calls.seen === seen ? idle + 1 : 1;
      if (idle >= MAX_IDLE_REPLIES) {
        const detail = `${idle} turns of the agent in a row ended unfinished, the last with "${stopReason}". Try another model.`;
        throw new AgentFault("model_error", detail);
      }
      calls.news.push(`Your turn ${UNFINISHED[stopReason]}, so it does not count as done.`);
    }
    const next = await desk.inTurn(() => nextPrompt(desk, calls.news.splice(0)));
    // An agent drops a refused prompt from its conversation, and that may be the brief.
    text = stopReason === "refusal" && next !== undefined ? `${text}\n\n${next}` : next;
  }
}

function nextPrompt({ run, supplies: { recorder } }: Desk, news: string[]): string | undefined {
  const words = [...news, ...untoldMessages(run).map(messageText)];
  if (words.length === 0 || run.stop) return undefined;
  if (run.turn >= run.contract.budget.turns) {
    recorder.record({ type: "budget.exhausted", budget: "turns" });
    return undefined;
  }
  const text = words.join("\n\n");
  recorder.record({ type: "agent.prompted", text });
  return `[Belay] ${text}\n\nGo on with the contract, and end your turn when it is met.`;
}

function faultOf(error: unknown, desk: Desk): unknown {
  if (error instanceof AgentFault && error.reason === "agent_missing") {
    return new AgentFault(error.reason, `${error.message} Belay itself installs ${ACP_PRESETS.join(", ")}.`);
  }
  if (error instanceof AgentFault || error instanceof Dismissed) return error;
  if (!(error instanceof RequestError)) {
    // The SDK hands over a reply as it came, so one of the wrong shape fails where it is read.
    return error instanceof TypeError ? protocolFault(`a reply has the wrong shape (${messageOf(error)}).`) : error;
  }
  const said = desk.supplies.vault.redact(`${error.message} ${error.data ? JSON.stringify(error.data) : ""}`);
  if (error.code === AUTH_REQUIRED || wantsLogin(said)) return loginFault();
  const detail = `The agent gave up with an error: ${oneLine(said, ERROR_CHARACTERS)} Its work so far is kept: fork the run to go on.`;
  return new AgentFault("agent_crashed", detail);
}
