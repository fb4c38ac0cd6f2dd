import { readArguments } from "@/server/models/calls";
import { parseReplay, parseReplayBytes } from "@/server/models/replay-file";
import { retryAfterMs } from "@/server/models/retry-after";
import { many, nested, padded, page, quick, refused, row, seenBy, slow, within, x } from "../../row";

const FAILS = "The request fails";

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

export const MODELS_ROWS = page("models", "Models", [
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
    slow((n) => parseReplay(many(n, (each) => `${each % 5000 ? "" : "- text: &a a\n"}- text: *a\n`).join(""), "file")),
  ),
  refused(
    "`delay_ms`",
    "models/replay-file#MAX_REPLAY_DELAY_MS",
    "ms",
    quick((n) => parseReplay(`- delay_ms: ${n}`, "file")),
  ),
]);
