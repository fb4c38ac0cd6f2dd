import { expect, it } from "vitest";
import { BUILT_IN_DESCRIPTIONS } from "@/server/gateway/registry";
import { MODEL_IDS, scripted } from "@/server/models/testing/harness";
import { sharedPrefix } from "@/server/models/testing/prefix";
import { after, startedRun } from "@/server/run/testing/runs";
import { compileContext } from "./compile";

const { signal } = new AbortController();
const TURN = { reasoning: "Hm.", calls: [{ tool: "remember", args: { kind: "fact", text: "A fact." } }] };

it.each(MODEL_IDS)("sends %s requests that begin as the one before, while the notes grow", async (id) => {
  const { model, server } = await scripted(id, Array(5).fill(TURN));
  let run = startedRun();
  for (let turn = 1; turn <= 5; turn += 1) {
    const { system, messages } = compileContext(run, BUILT_IN_DESCRIPTIONS);
    const request = { turn, system, messages, tools: BUILT_IN_DESCRIPTIONS, maxOutputTokens: 4000 - turn };
    const { reply } = await model.reply(request, signal);
    run = after(run, [
      { type: "model.replied", turn, reply, durationMs: 1 },
      { type: "memory.recorded", kind: "fact", text: `Fact ${turn}.` },
      { type: "call.finished", callId: reply.parts.at(-1).id, tool: "remember", status: "ok", output: "Noted." },
    ]);
  }
  const { requests } = server;
  const shares = requests.slice(1).map((request, index) => sharedPrefix(requests[index], request));
  expect(Math.min(...shares)).toBeGreaterThanOrEqual(0.9);
});
