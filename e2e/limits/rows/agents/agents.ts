import { asAgent } from "../../probes";
import { inside, page, printing, refused, row, served, slow, within, x } from "../../row";

const stderr = (text, isWhole) =>
  slow(async (n) => {
    const tail = new (await import("@/server/agents/outside/fault")).OutputTail();
    tail.add(text(n));
    return isWhole(tail.lines) === n;
  });

export const AGENTS_ROWS = page("agents", "Agents", [
  row(
    "Output of one agent's process in the trace",
    "agents/outside/speech#MAX_SPEECH_CHARACTERS",
    "characters",
    "The trace says so, and keeps no more",
    served(
      async (n, { run }) =>
        !(await run([], { agent: { command: printing(n) } })).journal.includes("keeps no more than"),
    ),
  ),
  row(
    "Time between its checkpoints, while its files change",
    "agents/outside/attend#CHECKPOINT_MS",
    "ms",
    "One is taken",
    within(
      0.3,
      inside(async (n, { run }) => {
        const { events } = await run([], { agent: { command: `touch a; sleep ${n / 1000}; rm a` } });
        return !events.some(({ type }) => type === "workspace.changed");
      }),
    ),
  ),
  refused(
    "Its MCP calls under way",
    "agents/outside/tools-route#MAX_OPEN_CALLS",
    "",
    asAgent(
      async (n, ask) => {
        const until = Date.now() + 3000;
        const request = (_, id) =>
          JSON.stringify({
            jsonrpc: "2.0",
            id,
            method: "tools/call",
            params: { name: "wait", arguments: { until, id } },
          });
        return (await ask(Array.from({ length: n }, request))).every(
          (answer) => answer.includes('"result"') && !answer.includes("under way"),
        );
      },
      ({ service }) => ({
        tools: [
          {
            name: "wait",
            risk: "read",
            input: { type: "object" },
            http: { method: "GET", url: `${service}/until/\${args.until}` },
          },
        ],
      }),
    ),
  ),
  row(
    "A request to Belay's MCP server",
    "agents/outside/mcp#MAX_BODY_BYTES",
    "bytes",
    "413",
    asAgent(async (n, ask) =>
      (await ask(['{"jsonrpc":"2.0","id":1,"method":"tools/list"}'.padEnd(n)]))[0].includes("recall"),
    ),
  ),
  row(
    "Its stderr on the receipt",
    "agents/outside/fault#TAIL_LINES",
    "lines",
    "The last are kept",
    stderr(
      (n) => "a\n".repeat(n),
      (lines) => lines.length,
    ),
  ),
  row(
    "Those lines together",
    "agents/outside/fault#TAIL_CHARACTERS",
    "characters",
    "The last are kept",
    stderr(x, ([line]) => line.length),
  ),
]);
