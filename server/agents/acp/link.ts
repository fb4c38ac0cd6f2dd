import { setImmediate as nextTick } from "node:timers/promises";
import type { AnyMessage, Stream } from "@agentclientprotocol/sdk";
import { oneLine } from "@/server/base/visible";
import { lineReader } from "@/server/gateway/mcp/lines";
import type { Desk } from "../outside/desk";
import { AgentFault, exitFault, loginFault, wantsLogin } from "../outside/fault";
import { launch } from "../outside/launch";
import type { Speech } from "../outside/speech";

const MIB = 2 ** 20;
const MAX_LINE_BYTES = 16 * MIB;
const MAX_BACKLOG = 64 * MIB;
const NOISE_CHARACTERS = 200;

export interface Program {
  script: string;
  env: Record<string, string>;
}

/** An agent's process, as a stream of messages. */
export interface Link {
  stream: Stream;
  /** Why the stream ended. Resolves once all that came before has been read. */
  broken: Promise<AgentFault>;
  /** Ends the process, with this as the cause. */
  fail(fault: AgentFault): void;
  /** Closes its stdin, at which an agent saves its conversation and exits. */
  hangUp(): void;
}

export function protocolFault(what: string): AgentFault {
  return new AgentFault("agent_protocol", `The agent broke the Agent Client Protocol: ${what}`);
}

/** The SDK's own framing answers noise with an error and goes on, and says nothing of why a stream ended. */
export async function openLink(
  desk: Desk,
  program: Program,
  speech: Speech,
  isWanted: (message: AnyMessage) => boolean,
): Promise<Link> {
  let incoming: ReadableStreamDefaultController<AnyMessage>;
  const readable = new ReadableStream<AnyMessage>({ start: (controller) => void (incoming = controller) });
  let delivered = Promise.resolve();
  let backlog = 0;
  let fault: AgentFault | undefined;
  const fail = (cause: AgentFault): void => {
    fault ??= cause;
    agent.stop();
  };

  const read = lineReader(MAX_LINE_BYTES, (line) => {
    if (fault || line.trim() === "") return;
    const message = messageIn(line);
    if (!message) return fail(noiseFault(desk.supplies.vault.redact(line)));
    desk.heard();
    if (!isWanted(message)) return;
    backlog += line.length;
    if (backlog > MAX_BACKLOG) return fail(protocolFault("it sends faster than Belay can read."));
    // The SDK takes a varying number of steps to hand a message over, so a later one could overtake an earlier one.
    delivered = delivered.then(async () => {
      backlog -= line.length;
      enqueue(incoming, message);
      await nextTick();
    });
  });
  const onStdout = (chunk: Buffer): void => {
    if (!read(chunk)) fail(protocolFault(`it sent a line of more than ${MAX_LINE_BYTES / MIB} MiB.`));
  };
  const agent = await launch(desk, { ...program, speech, onStdout });

  const writable = new WritableStream<AnyMessage>({
    write(message) {
      const waiting = agent.write(Buffer.from(`${JSON.stringify(message)}\n`));
      if (waiting > MAX_BACKLOG) fail(protocolFault("it does not read its input."));
    },
  });
  const broken = agent.ended.then(async (ending) => {
    await delivered;
    return fault ?? exitFault(ending, desk);
  });
  return { stream: { readable, writable }, broken, fail, hangUp: agent.endInput };
}

function enqueue(controller: ReadableStreamDefaultController<AnyMessage>, message: AnyMessage): void {
  try {
    controller.enqueue(message);
  } catch {
    // The connection has closed, and has cancelled its end of the stream.
  }
}

function messageIn(line: string): AnyMessage | undefined {
  try {
    const message = JSON.parse(line.trim());
    return message.jsonrpc === "2.0" && (typeof message.method === "string" || "id" in message) ? message : undefined;
  } catch {
    return undefined;
  }
}

function noiseFault(line: string): AgentFault {
  if (wantsLogin(line)) return loginFault();
  return protocolFault(
    `it printed ${JSON.stringify(oneLine(line, NOISE_CHARACTERS))} on stdout, where only messages belong. Start it in its ACP mode, and send its logs to stderr.`,
  );
}
