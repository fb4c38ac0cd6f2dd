import { inside, page, row, seenBy, served, within } from "../../row";

const PROTOCOL = "The run stops with `agent_protocol`";

/** An ACP agent whose one turn is `act(n, send)`. It runs in the sandbox, and sees no other variable. */
function acpAgent(act, n) {
  const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
  const results = {
    initialize: { protocolVersion: 1 },
    "session/new": { sessionId: "a" },
    "session/prompt": { stopReason: "end_turn" },
  };
  process
    .getBuiltinModule("node:readline")
    .createInterface(process.stdin)
    .on("line", async (line) => {
      const { id, method } = JSON.parse(line);
      if (method === "session/prompt") await act(n, send);
      if (method in results) send({ id, result: results[method] });
    });
}
const overAcp = (kind, act) =>
  kind(async (n, { run }) => {
    const files = { "agent.cjs": `(${acpAgent})(${act}, ${n});` };
    const { stopReason, receipt } = await run([], { files, agent: { acp: "node agent.cjs" } });
    if (stopReason && stopReason !== "agent_protocol") throw new Error(receipt.stop.detail);
    return { ok: !stopReason, why: receipt.stop?.detail };
  });

export const ACP_ROWS = page("acp", "ACP agents", [
  row(
    "One line from the agent",
    "agents/acp/link#MAX_LINE_BYTES",
    "bytes",
    PROTOCOL,
    seenBy("e2e/acp-agent.test.ts", "prints an endless line"),
  ),
  row(
    "Messages that wait to be read, in either direction",
    "agents/acp/link#MAX_BACKLOG",
    "bytes",
    PROTOCOL,
    within(
      0.25,
      overAcp(served, async (n, send) => {
        // Each refusal of an unknown request repeats its id.
        process.stdin.pause();
        for (let sent = 0; sent < n; sent += 2 ** 20) send({ id: `${sent}`.padEnd(2 ** 20), method: "unknown" });
        await new Promise((resolve) => process.stdout.write("\n", () => setTimeout(resolve, 1000)));
        process.stdin.resume();
      }),
    ),
  ),
  row(
    "Its tool calls that are open at once",
    "agents/acp/tool-calls#MAX_OPEN_CALLS",
    "",
    PROTOCOL,
    overAcp(inside, async (n, send) => {
      for (let call = 0; call < n; call++) {
        const update = { sessionUpdate: "tool_call", toolCallId: `c${call}`, title: "a", status: "pending" };
        send({ method: "session/update", params: { sessionId: "a", update } });
      }
      await new Promise((resolve) => setTimeout(resolve, 1000));
    }),
  ),
]);
