import { call } from "../support/scripts";
import { inside, many, slow } from "./row";

// Probes that rows of several topics share.

/** A scripted provider's failure, which may be tried again at once. */
export const BUSY = { status: 429, headers: { "retry-after-ms": "1" } };

export const reads = (count) => many(count, (each) => call("read_file", { path: `f${each}` }));

/** For code that throws a plain error: only one with this message is the limit's refusal. */
export async function unless(message, work) {
  try {
    await work();
    return true;
  } catch (error) {
    if (message.test(error.message)) return { ok: false, why: error.message };
    throw error;
  }
}

/** Whether a schema finds nothing too big. The fields that a probe leaves out are missed, which does not count. */
function fits(schema, value) {
  const issues = schema.safeParse(value).error?.issues.filter(({ code }) => code === "too_big") ?? [];
  return { ok: issues.length === 0, issues };
}

export const input = (procedure, make) =>
  slow(async (n) => {
    const { appRouter } = await import("@/server/api/router");
    return fits(appRouter._def.procedures[procedure]._def.inputs.at(-1), make(n));
  });

export const argument = (loadTool, make) => slow(async (n) => fits((await loadTool()).input, make(n)));

/** The answers of Belay's MCP server to these requests, sent at once. */
function askMcp(bodies) {
  const headers = {
    authorization: `Bearer ${process.env.BELAY_RUN_TOKEN}`,
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
  };
  const ask = (body) =>
    fetch(process.env.BELAY_MCP_URL, { method: "POST", headers, body }).then((response) => response.text());
  return Promise.all(bodies.map(ask));
}

/** `attempt(n, askMcp)` says whether `n` was taken. It runs as the agent, in the sandbox, and sees no other variable. */
export const asAgent = (attempt, fields = () => ({})) =>
  inside(async (n, world) => {
    const script = `(${attempt})(${n}, ${askMcp}).then((isTaken) => isTaken && require("fs").writeFileSync("taken", "a"));`;
    const { verdict, receipt } = await world.run([], {
      files: { "agent.cjs": script },
      agent: { command: "node agent.cjs" },
      acceptance: { file: "taken" },
      ...fields(world),
    });
    return { ok: verdict === "verified", why: receipt.notVerified };
  });
