import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { gistOf } from "@/server/run/calls";
import { withConnection, type Api } from "../connect";
import { EXIT } from "../exit";
import { print, printJson, tell, type JsonOption } from "../output";
import { collect, show } from "./lists";
import { attend, workerIfAlone } from "./run";

const CALL_CHARACTERS = 80;

export async function effects(runId: string | undefined, { json }: JsonOption): Promise<number> {
  const items = await withConnection(({ api }) =>
    collect((page) => api.effects.list.query({ ...page, runId }), Infinity),
  );
  return show(
    items,
    json,
    runId === undefined ? "No effect needs a person." : "The run has sent no effect.",
    ["EFFECT", "STATE", "RUN", "CALL", "DETAIL"],
    (effect) => [
      effect.id,
      effect.standing,
      effect.runId,
      oneLine(`${effect.tool} ${gistOf(effect.tool, effect.args)}`, CALL_CHARACTERS),
      oneLine(effect.detail ?? ""),
    ],
  );
}

interface SettleOptions extends JsonOption {
  happened?: boolean;
  notHappened?: boolean;
  reason: string;
  result?: string;
}

export async function settle(id: string, options: SettleOptions): Promise<number> {
  const { happened = false, notHappened = false, reason, json } = options;
  if (happened === notHappened) throw new BelayError("bad_input", "Give one of --happened and --not-happened.");
  const result = options.result === undefined ? undefined : resultIn(options.result);
  return withConnection(async ({ api, journal }) => {
    const settled = await api.effects.settle.mutate({ id, happened, reason, result });
    const next = settled.verdict
      ? `The new receipt of ${settled.runId} says ${settled.verdict}.`
      : `${journal ? "Go on" : "Follow the run"} with "belay resume ${settled.runId}".`;
    if (json) printJson(settled);
    else print(`Recorded that it ${happened ? "took" : "did not take"} place. ${next}`);
    return EXIT.ok;
  });
}

function resultIn(text: string): unknown {
  try {
    return JSON.parse(text.trim());
  } catch {
    throw new BelayError("bad_input", `--result is not JSON. Write it like --result '{"id": "inv_1"}'.`);
  }
}

export function rollback(runId: string, options: JsonOption & { plan?: boolean }): Promise<number> {
  return withConnection(async (connection) => {
    if (options.plan) return showPlan(connection.api, runId, options);
    const work = await workerIfAlone(connection);
    const started = await connection.api.effects.rollback.mutate({ runId });
    if (!started.created) tell(`belay: ${started.runId} is already rolling ${runId} back, so this goes on with it.`);
    const afterSeq = started.created ? 0 : (await connection.api.runs.resume.mutate({ runId: started.runId })).seq;
    return attend(connection, work, started.runId, afterSeq, options);
  });
}

async function showPlan(api: Api, runId: string, { json }: JsonOption): Promise<number> {
  const plan = await api.effects.rollbackPlan.query({ runId });
  const lines = [
    ...(plan.open ? [`${plan.open} is rolling this run back.`] : []),
    ...plan.calls.map(({ id, name, args }, index) => `${index + 1}. ${name} ${JSON.stringify(args)} undoes ${id}`),
    ...plan.cannotUndo.map(({ effectId, tool, reason }) => `Cannot undo ${tool} (${effectId}): ${reason}`),
    ...plan.undone.map(({ effectId, tool, by }) => `Undone by ${by}: ${tool} (${effectId})`),
  ];
  if (json) printJson(plan);
  else print(lines.map((line) => oneLine(line)).join("\n") || "The run has no effect to undo.");
  return EXIT.ok;
}
