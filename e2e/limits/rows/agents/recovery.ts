import { call, finish } from "../../../support/scripts";
import { BUSY } from "../../probes";
import { inside, many, padded, page, row, seenBy, served, slow, within, x } from "../../row";
import { inFolder } from "../../scratch";

const closestTo = (old, text) =>
  inFolder(
    { a: text },
    async (folder) =>
      (await (await import("@/server/workspace/files/edit")).editFile(folder, { path: "a", old, new: "" })).error,
  );

/** Whether a run finishes whose provider first gives these turns. */
const outlasts = (turns) =>
  inside(async (n, { run, provider }) => {
    const { stopReason } = await run([], { agent: { model: provider([...turns(n), finish]) } });
    return { ok: stopReason === null, stopReason };
  });

export const RECOVERY_ROWS = page("recovery", "Recovery", [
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
]);
