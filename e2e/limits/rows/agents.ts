import { remoteRefusal } from "@/server/run/remote";
import { Readable } from "node:stream";
import { readArguments } from "@/server/models/calls";
import { parseReplay, parseReplayBytes } from "@/server/models/replay-file";
import { retryAfterMs } from "@/server/models/retry-after";
import { setTimeout as sleep } from "node:timers/promises";
import { call, finish, shell, together } from "../../support/scripts";
import { sleeping, taking } from "../clock";
import { argument, asAgent, BUSY } from "../probes";
import {
  counting,
  inside,
  many,
  nested,
  padded,
  page,
  printing,
  quick,
  refused,
  row,
  seenBy,
  served,
  slow,
  within,
  x,
} from "../row";
import { stateOf } from "../seeds";
import { inFolder } from "../scratch";

// Models, agents and what they remember.

const FAILS = "The request fails";
const PROTOCOL = "The run stops with `agent_protocol`";

const reply = (turn) =>
  slow(async (n) => {
    const [{ startWireServer }, { resolveModel }, { openModel }, { readSettings }] = await Promise.all([
      import("@/server/models/testing/wire-server"),
      import("@/server/models/resolve"),
      import("@/server/models/open"),
      import("@/server/machine/settings"),
    ]);
    const server = await startWireServer([turn(n)]);
    const context = { settings: readSettings(server.env) };
    const model = await openModel(await resolveModel({ id: "compatible/a", ...context }), context);
    const request = { turn: 1, system: "a", messages: [{ role: "user", text: "a" }], tools: [] };
    return model.reply(request, new AbortController().signal).finally(() => server.close());
  });

const proxied = (body) =>
  slow(async (n) => {
    const { readRequestBody } = await import("@/server/agents/proxy/request-body");
    const request = Object.assign(Readable.from([Buffer.from(body(n))]), { headers: {} });
    return readRequestBody(request).catch(({ message }) => ({ ok: false, message }));
  });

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

const stderr = (text, isWhole) =>
  slow(async (n) => {
    const tail = new (await import("@/server/agents/outside/fault")).OutputTail();
    tail.add(text(n));
    return isWhole(tail.lines) === n;
  });

const note = (fields) =>
  slow(async (n) =>
    (await import("@/server/gateway/tools/remember")).rememberTool.input.safeParse({
      kind: "fact",
      text: "a",
      ...fields(n),
    }),
  );

const allOk = (turns) =>
  served(async (n, { run }) => {
    const { calls, last } = await run(turns(n));
    return { ok: calls.length === n && calls.every(({ status }) => status === "ok"), last };
  });

const closestTo = (old, text) =>
  inFolder(
    { a: text },
    async (folder) =>
      (await (await import("@/server/workspace/files/edit")).editFile(folder, { path: "a", old, new: "" })).error,
  );

const job = (make) =>
  argument(async () => (await import("@/server/gateway/tools/background-job")).backgroundJobTool, make);
const plan = (make) => argument(async () => (await import("@/server/gateway/tools/update-plan")).updatePlanTool, make);

async function shelved(bytes, outputs) {
  const { shownOutput } = await import("@/server/gateway/shelf/long-output");
  const journal = { blobs: { put: async () => "a" } };
  return shownOutput({ vault: { redact: String }, journal, recorder: { run: { context: { outputs } } } }, x(bytes));
}

/** Whether a run finishes whose provider first gives these turns. */
const outlasts = (turns) =>
  inside(async (n, { run, provider }) => {
    const { stopReason } = await run([], { agent: { model: provider([...turns(n), finish]) } });
    return { ok: stopReason === null, stopReason };
  });

export const AGENTS = [
  ...page("models", "Models", [
    row(
      "Silence from a provider, unless `BELAY_MODEL_IDLE_SECONDS` is set",
      "models/idle-limit#DEFAULT_IDLE_SECONDS",
      "seconds",
      FAILS,
      seenBy("server/models/failures.test.ts", "gives up on a server that goes silent"),
    ),
    refused(
      "`BELAY_MODEL_IDLE_SECONDS`",
      "models/idle-limit#MAX_IDLE_SECONDS",
      "",
      slow(async (n) =>
        (await import("@/server/models/idle-limit")).idleSecondsOf({ env: { BELAY_MODEL_IDLE_SECONDS: `${n}` } }),
      ),
    ),
    row(
      "One reply",
      "models/streamed#MAX_REPLY_CHARACTERS",
      "characters",
      FAILS,
      within(
        0.001,
        reply((n) => ({ text: x(n) })),
      ),
    ),
    row(
      "Calls in one reply",
      "models/streamed#MAX_REPLY_CALLS",
      "",
      FAILS,
      reply((n) => ({ calls: many(n, () => ({ tool: "a" })) })),
    ),
    row(
      "The stream of one reply",
      "models/exchange#MAX_STREAM_BYTES",
      "bytes",
      FAILS,
      seenBy("server/models/failures.test.ts", "stops reading a stream that never ends its line"),
    ),
    row(
      "Nesting of a call's arguments",
      "models/calls#MAX_ARGUMENT_DEPTH",
      "levels",
      "The model is told",
      quick((n) => !readArguments(JSON.stringify(nested(n))).malformed),
    ),
    row(
      "Output of an Anthropic model that the SDK does not know",
      "models/sdk#UNKNOWN_MODEL_OUTPUT_TOKENS",
      "tokens",
      "The provider ends the reply",
      seenBy("server/models/streamed.test.ts", "limits the output of anthropic/"),
    ),
    row(
      "A wait that a provider asks for",
      "models/retry-after#MAX_RETRY_AFTER_MS",
      "ms",
      "Belay waits no longer",
      quick((n) => retryAfterMs(new Headers({ "retry-after-ms": `${n}` }), "", 0) === n),
    ),
    refused(
      "A model's name",
      "models/providers#MAX_MODEL_NAME_LENGTH",
      "characters",
      slow(async (n) => (await import("@/server/models/providers")).splitId(`compatible/${x(n)}`)),
    ),
    refused(
      "A replay file, also with its aliases written out",
      "models/replay-file#MAX_REPLAY_BYTES",
      "bytes",
      slow((n) => parseReplayBytes(Buffer.from(padded("- text: a\n".repeat(n / 40) + "#", n)), "file")),
    ),
    refused(
      "Uses of one anchored value in it",
      "models/replay-file#MAX_REPLAY_ALIASES",
      "",
      slow((n) => parseReplay(`- text: &a a\n${"- text: *a\n".repeat(n - 1)}`, "file")),
    ),
    refused(
      "Its aliases in all",
      "models/replay-file#MAX_ALIASES_IN_ALL",
      "",
      slow((n) =>
        parseReplay(many(n, (each) => `${each % 5000 ? "" : "- text: &a a\n"}- text: *a\n`).join(""), "file"),
      ),
    ),
    refused(
      "`delay_ms`",
      "models/replay-file#MAX_REPLAY_DELAY_MS",
      "ms",
      quick((n) => parseReplay(`- delay_ms: ${n}`, "file")),
    ),
  ]),
  ...page("runs", "Runs", [
    refused(
      "`timeout_s` of a command (120 by default)",
      "gateway/tools/run-command#MAX_TIMEOUT_S",
      "",
      slow(async (n) =>
        (await import("@/server/gateway/tools/run-command")).runCommandTool.input.safeParse({
          command: "a",
          timeout_s: n,
        }),
      ),
    ),
    row(
      "Output of an agent's command",
      "base/shelf#MAX_KEPT_BYTES",
      "bytes",
      "Cut in the middle, and the command runs on",
      within(
        0.01,
        served(async (n, { run }) => (await run([shell(printing(n))])).last.kept.bytes >= n),
      ),
    ),
    row(
      "Any tool's result",
      "gateway/shelf/long-output#MAX_RESULT_BYTES",
      "bytes",
      "It becomes a [file](context.md#on-demand)",
      slow(async (n) => !(await shelved(n, [])).kept),
    ),
    refused(
      "Background jobs at once",
      "gateway/jobs#MAX_RUNNING_JOBS",
      "",
      allOk((n) => many(n, (each) => shell(`sleep ${600 + each}`, { background: true }))),
    ),
    row(
      "`workspace.setup`",
      "verify/setup#SETUP_TIMEOUT_MS",
      "ms",
      "Its processes are killed",
      inside(async (n, { run }) => {
        const { stopReason } = await taking(n, /SupervisorLink/, () => run([], { workspace: { setup: "sleep 0.5" } }));
        return stopReason !== "setup_failed";
      }),
    ),
    row(
      "Its output",
      "verify/setup#OUTPUT_BYTES",
      "bytes",
      "Cut in the middle",
      served(async (n, { run }) => (await run([], { workspace: { setup: printing(n) } })).journal.includes(x(n))),
    ),
    row(
      "Results that become files, in one run",
      "gateway/shelf/long-output#MAX_KEPT_BYTES_IN_RUN",
      "bytes",
      "Later results are cut in the middle",
      slow(async (n) => (await shelved(40_000, [{ bytes: n - 40_000 }])).kept !== undefined),
    ),
    refused(
      "Background jobs of one run",
      "gateway/jobs#MAX_JOBS",
      "",
      served(async (n, { run }) => {
        // Only some may run at once, so every eighth is waited for.
        const turns = many(n, (each) => [
          shell(`: ${each}`, { background: true }),
          ...(each % 8 === 7 ? [call("background_job", { action: "read", id: `job-${each + 1}`, wait_s: 60 })] : []),
        ]).flat();
        const { calls } = await run(turns);
        const refusal = calls.find(({ status }) => status !== "ok");
        return { ok: calls.length === turns.length && !refusal, refusal };
      }),
    ),
    row(
      "Output of one background job",
      "gateway/jobs#MAX_PRINTED_MIB * 2 ** 20",
      "bytes",
      "The job is stopped",
      served(async (n, { run }) => {
        const { journal } = await run([
          shell(`${printing(n)}; sleep 1`, { background: true }),
          call("background_job", { action: "read", id: "job-1", wait_s: 60 }),
        ]);
        return !journal.includes("stopped for printing");
      }),
    ),
    refused(
      "`wait_s` of a job's read",
      "gateway/tools/background-job#MAX_WAIT_S",
      "",
      job((n) => ({ wait_s: n })),
    ),
    refused(
      "The text that it waits for",
      200,
      "characters",
      job((n) => ({ until: x(n) })),
    ),
  ]),
  ...page("recovery", "Recovery", [
    row(
      "Fields whose schema a repair hint shows",
      "gateway/repair#MAX_FIELDS",
      "",
      "The rest are left out",
      slow(async (n) => {
        const names = many(n, (each) => `field${each}`);
        const schema = {
          type: "object",
          required: names,
          properties: Object.fromEntries(names.map((name) => [name, { type: "string" }])),
        };
        const hints = (await import("@/server/gateway/repair")).repairHints(
          schema,
          {},
          names.map((name) => `${name}: is required`),
        );
        return names.every((name) => hints.includes(name));
      }),
    ),
    row(
      "One such schema",
      "gateway/repair#SCHEMA_CHARACTERS",
      "characters",
      "Cut",
      slow(async (n) => {
        const field = { const: x(n - '{"const":""}'.length) };
        return (await import("@/server/gateway/repair"))
          .repairHints({ properties: { a: field } }, { a: 1 }, ["a: is wrong"])
          .includes(JSON.stringify(field));
      }),
    ),
    row(
      "Nearest paths, among the tracked files and their folders",
      "workspace/files/nearby#PATHS_SHOWN",
      "",
      "The rest are left out",
      served(async (n, { run }) => {
        const files = Object.fromEntries(many(n, (each) => [`d${each}/wanted.txt`, "a"]));
        return (
          JSON.stringify((await run([call("read_file", { path: "wanted.txt" })], { files })).last).match(/d\d\/wanted/g)
            .length === n
        );
      }),
    ),
    row(
      "The closest lines to an edit that does not match",
      "workspace/files/edit#CLOSEST_BYTES",
      "bytes",
      "Cut",
      within(
        0.25,
        slow(async (n) => {
          const text = many(20, (each) => `${each} ${"é".repeat(n / 40)}`).join("\n");
          return (await closestTo(`${text}!`, text)).includes(text);
        }),
      ),
    ),
    row(
      "The part of a file that is searched for them",
      "workspace/files/edit#BYTES_SEARCHED",
      "bytes",
      "The rest is not searched",
      slow(async (n) =>
        (await closestTo("const total = 2;", padded("", n, "\nconst total = 1;"))).includes("const total = 1;"),
      ),
    ),
    row(
      "Lines that are searched for them",
      "workspace/files/nearby#MAX_LINES_SEARCHED",
      "",
      "The rest are not searched",
      slow(
        async (n) =>
          (await import("@/server/workspace/files/nearby")).closestLines(
            `${"-\n".repeat(n - 1)}const total = 1;`,
            "const total = 2;",
          ) !== undefined,
      ),
    ),
    row(
      "Retries of a failed request to the model",
      "agents/model-recovery#MAX_RETRIES",
      "",
      "The fallback takes over, or the run stops",
      outlasts((n) => many(n, () => BUSY)),
    ),
    row(
      "The wait before one",
      "agents/model-recovery#MAX_BACK_OFF_MS",
      "ms",
      "The fallback takes over, or Belay waits no longer",
      slow(async (n) => {
        const { respondTo } = await import("@/server/agents/model-recovery");
        const run = { modelFailures: 0, recovery: {}, fallback: { id: "a" } };
        return (
          respondTo(run, { kind: "rate_limit", retryable: true, retryAfterMs: n }, 0, 0).changed?.[0]?.condition !==
          "model"
        );
      }),
    ),
    row(
      "Compactions for one request that is too long",
      "agents/model-recovery#MAX_COMPACTIONS",
      "",
      "The run stops",
      seenBy("server/agents/model-recovery.test.ts", "and gives up in time"),
    ),
    row(
      "Empty, cut-off or refused replies in a row",
      "run/fold-turns#MAX_IDLE_REPLIES - 1",
      "",
      "The run stops",
      outlasts((n) => many(n, () => ({ text: "a", ending: "cut_off" }))),
    ),
  ]),
  ...page("memory", "Memory", [
    refused(
      "A note, its reason or a query",
      "run/memory#MAX_MEMORY_CHARACTERS",
      "characters",
      note((n) => ({ text: x(n) })),
    ),
    refused(
      "A topic",
      "run/memory#MAX_TOPIC_CHARACTERS",
      "characters",
      note((n) => ({ topic: x(n) })),
    ),
    refused(
      "Files that are tied to one memory",
      "memory/ties#MAX_TIES",
      "",
      note((n) => ({ files: many(n) })),
    ),
    refused(
      "Notes for the project from one run",
      "gateway/tools/remember#MAX_FOR_PROJECT",
      "",
      allOk((n) => [
        together(
          ...many(n, (each) => call("remember", { kind: "fact", scope: "project", text: `Port ${each} is taken.` })),
        ),
      ]),
    ),
    refused(
      "Pinned memories of a project",
      "memory/curate#MAX_PINNED",
      "",
      served(counting((n, { post }) => post("memory.add", { kind: "fact", text: `Rule ${n} holds.`, pinned: true }))),
    ),
    refused(
      "Results of a search",
      "memory/search#MAX_FOUND",
      "",
      served((limit, { get }) => get("memory.search", { query: "a", limit })),
    ),
    row(
      "Dimensions of a vector",
      "models/embedder#MAX_DIMENSIONS",
      "",
      "The embedder fails",
      slow(async (n) =>
        (await import("@/server/models/embedder")).unitVectors({ id: "a", embed: async () => [many(n, () => 1)] }, [
          "a",
        ]),
      ),
    ),
    row(
      "One request to a hosted embedder",
      "models/embedder#MAX_SECONDS",
      "seconds",
      "The embedder fails",
      inside(async (n, { settings }) => {
        const { openEmbedder } = await import("@/server/models/embedder");
        const embedder = await openEmbedder({
          ...settings,
          env: { ...settings.env, BELAY_EMBEDDER: "openai/a" },
        });
        // The service is slow, and then gives no vectors.
        const embed = () => embedder.embed(["a"], new AbortController().signal).catch(({ message }) => message);
        return !(await taking(n * 1000, /embed/, embed)).includes("no answer");
      }),
    ),
  ]),
  ...page("agents", "Agents", [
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
  ]),
  ...page("acp", "ACP agents", [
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
  ]),
  ...page("plans", "Plans", [
    refused(
      "Steps of a plan",
      "run/plan#MAX_STEPS",
      "",
      plan((n) => ({ steps: many(n) })),
    ),
    refused(
      "A step's text",
      "run/plan#MAX_STEP_CHARACTERS",
      "characters",
      plan((n) => ({ steps: [{ text: x(n) }] })),
    ),
    refused(
      "A step's id",
      "run/plan-input#MAX_ID_CHARACTERS",
      "characters",
      plan((n) => ({ steps: [{ id: x(n), text: "a" }] })),
    ),
    refused(
      "The reason for a change of plan",
      "run/plan-input#MAX_REASON_CHARACTERS",
      "characters",
      plan((n) => ({ steps: ["a"], reason: x(n) })),
    ),
  ]),
  ...page("remote", "Remote agents", [
    row(
      "Time with no call, unless `agent.idle_timeout` is set. Waits are not counted.",
      "contract/agent#DEFAULT_IDLE_MINUTES",
      "minutes",
      "The run stops with `agent_silent`",
      seenBy("e2e/remote-agent.test.ts", "a silent agent times out"),
    ),
    row(
      "Time with no call, for its background jobs",
      "engine/linger#LINGER_MS",
      "ms",
      "They end",
      inside(async (n, world) => {
        const { linger } = await import("@/server/engine/linger");
        const run = await stateOf(world, await world.run([call("ask_human", { question: "Which?" })]));
        const { signal } = new AbortController();
        const lease = { run, lost: signal, record() {}, async commit() {} };
        const inbox = { hasNews: false, news: () => sleep(100).then(() => (inbox.hasNews = true)) };
        // The news stands for a call after `n` ms, so a shorter wait ends before it.
        const instead = (delay) => (delay > 100 && delay < n ? 0 : delay);
        return sleeping(/firstOf/, instead, () => linger({ lease, bench: { desk: {} }, inbox }, signal));
      }),
    ),
    refused(
      "A remote agent's calls under way",
      "run/remote#MAX_OPEN_REMOTE_CALLS",
      "",
      quick(
        (n) =>
          !remoteRefusal({
            openCalls: many(n - 1, () => ({ name: "a" })),
            turn: n,
            contract: { budget: { turns: 200 } },
          }),
      ),
    ),
  ]),
  ...page("proxy", "Model proxy", [
    row(
      "A request to the proxy, also once unpacked from gzip, deflate or br",
      "agents/proxy/request-body#MAX_REQUEST_BYTES",
      "bytes",
      "413",
      proxied((n) => padded('{"a":"', n, '"}')),
    ),
    refused(
      "Its nesting",
      "agents/proxy/request-body#MAX_REQUEST_DEPTH",
      "levels",
      proxied((n) => JSON.stringify(nested(n))),
    ),
    row(
      "Open requests of one process",
      "agents/proxy/routes#MAX_OPEN_REQUESTS",
      "",
      "429",
      asAgent(async (n) => {
        const headers = { authorization: `Bearer ${process.env.OPENAI_API_KEY}` };
        const answers = await Promise.all(
          Array.from({ length: n }, () => fetch(`${process.env.OPENAI_BASE_URL}/models`, { headers })),
        );
        return answers.every(({ ok }) => ok);
      }),
    ),
    row(
      "The proxy's different refusals on a receipt",
      "agents/proxy/routes#MAX_RECORDED_REFUSALS",
      "",
      "The rest are left out",
      inside(async (n, { run }) => {
        const script = `const headers = { authorization: "Bearer " + process.env.OPENAI_API_KEY };
          for (let n = 0; n < ${n}; n++) await fetch(process.env.OPENAI_BASE_URL + "/absent" + n, { method: "POST", headers });`;
        const { events } = await run([], { files: { "agent.mjs": script }, agent: { command: "node agent.mjs" } });
        return events.filter(({ type }) => type === "proxy.refused").length === n;
      }),
    ),
  ]),
];
