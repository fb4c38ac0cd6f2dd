import type { CallToolResult } from "@modelcontextprotocol/client";
import { boundText } from "@/server/base/bounded-text";
import { oneLine } from "@/server/base/visible";
import type { Args, McpServer } from "@/server/contract/tools";
import { authorityOf } from "@/server/outbound/host-rules";
import type { PinnedTool, ToolFacts } from "@/server/run/rights";
import { faultsIn } from "../outside/arguments";
import { testCondition } from "../outside/conditions";
import type { Listed, Sending, Sent, Supplies, ToolSource } from "../outside/source";
import { noteSeen, type KnownTool } from "./classes";
import { behaviourOf, definitionOf, describe } from "./definitions";
import { faultOf, wasAnswered, wasTurnedDown } from "./failures";
import { readResult } from "./results";
import { ServerSession } from "./server-session";

const MAX_SAID_BYTES = 4_000;

export function mcpSource(server: McpServer, level: PinnedTool["level"], supplies: Supplies): ToolSource {
  const { recorder, journal, vault } = supplies;
  const { kind, source } = recorder.run.base;
  const { limits } = recorder.run.contract.workspace;
  const redact = (text: string): string => vault.redact(text);
  const session = new ServerSession(server, {
    ...supplies,
    sandbox: async () => ({ ...supplies.sandbox, open: (options) => supplies.sandbox.open({ ...options, limits }) }),
    hide: source !== null && kind !== "url" ? [source] : [],
    onVisits: (visits) => void (visits.length > 0 && recorder.record({ type: "network.visited", by: "mcp", visits })),
  });
  let offered: ToolFacts[] = [];

  async function list(signal: AbortSignal): Promise<Listed> {
    const listed = await session.list(signal);
    if (!listed.ok) return listed;
    const known = await noteSeen(journal.database, recorder.run.projectId, server, listed.definitions);
    offered = known.map((tool) => factsOf(server, level, tool));
    return { ok: true, tools: offered };
  }

  async function call(tool: ToolFacts, args: Args, { key, beforeSend, signal }: Sending): Promise<Sent> {
    // A server that has started again since it was last listed may be another one.
    const listed = session.connection ? undefined : await list(signal);
    const { connection } = session;
    if (listed?.ok === false) return notSent(listed.problem);
    if (!connection) return notSent("The server ended. Send it again.");
    if (!offered.some(({ definition }) => definition === tool.definition)) {
      return notSent("The tool has changed or gone since the call was ruled on.");
    }
    const { remoteName: name = tool.name, input, behaviour } = tool;
    await beforeSend?.();
    let reply: CallToolResult;
    try {
      reply = await connection.callTool({ name, input, args, key, timeoutMs: behaviour.timeoutMs }, signal);
    } catch (error) {
      const { message, said } = faultOf(error, connection.link);
      if (!wasAnswered(error)) await session.close();
      signal.throwIfAborted();
      const output = boundText(redact(said), MAX_SAID_BYTES) || undefined;
      return wasTurnedDown(error)
        ? {
            outcome: "failed",
            output,
            detail: `The server did not take the call: ${message}. Correct it, or go on without it.`,
          }
        : {
            outcome: "unclear",
            output,
            detail: `The server broke down during the call: ${message}. Other calls may still work.`,
          };
    } finally {
      connection.link.reportVisits();
    }
    const read = await readResult(reply, { redact, blobs: journal.blobs });
    return reply.isError
      ? { ...read, outcome: "failed", detail: "The tool reported an error. Correct the call, or go on without it." }
      : { ...read, outcome: "done", detail: "The tool answered." };
  }

  return {
    touchesWorkspace: server.transport.kind === "stdio",
    list,
    send: async (tool, args, sending) => weigh(tool, args, await call(tool, args, sending)),
    async dryRun(tool, args, signal) {
      // A server ignores arguments that it does not know, and would then do the real thing.
      const added = tool.behaviour.dryRun?.args ?? {};
      const unknown = Object.keys(added).find((name) => !Object.hasOwn(tool.input.properties ?? {}, name));
      if (unknown !== undefined) return notSent(`The tool has no argument "${oneLine(unknown, 80)}" for a dry run.`);
      const [fault] = await faultsIn({ ...args, ...added }, tool.input);
      if (fault) return notSent(`The dry run's arguments do not fit the tool. ${fault}.`);
      const listed = await list(signal);
      return listed.ok ? call(tool, { ...args, ...added }, { signal }) : notSent(listed.problem);
    },
    close: () => session.close(),
  };
}

function notSent(why: string): Sent {
  return { outcome: "failed", detail: `The call was not sent. ${why}` };
}

/** Holds an answer to the tool's own evidence of success. */
async function weigh({ behaviour: { success } }: ToolFacts, args: Args, sent: Sent): Promise<Sent> {
  if (success === undefined || sent.outcome !== "done") return sent;
  const { result, output: text = "" } = sent;
  const { holds, error } = await testCondition(success, { args, body: result, result, text });
  if (holds) return sent;
  return error === undefined
    ? { ...sent, outcome: "failed", detail: `The answer does not show success (${success}). Read it before you go on.` }
    : { ...sent, outcome: "unclear", detail: `The tool answered, but its success cannot be checked: ${error}.` };
}

function factsOf(server: McpServer, level: PinnedTool["level"], tool: KnownTool): ToolFacts {
  const { name, transport } = server;
  const remoteName = tool.seen.name;
  const place = transport.kind === "http" ? `at ${tool.address}` : "in a sandbox";
  return {
    name: tool.name,
    ...describe(tool.seen, tool.accepted),
    kind: "mcp",
    source: name,
    remoteName,
    risk: tool.risk,
    riskSetBy: tool.isBinding ? "project" : level,
    review: tool.review ?? undefined,
    definition: definitionOf(server, tool.seen),
    host: transport.kind === "http" ? authorityOf(new URL(transport.url)) : undefined,
    action: `${oneLine(remoteName, 80)} on the MCP server ${name}, ${place}`,
    behaviour: behaviourOf(server, remoteName),
  };
}
