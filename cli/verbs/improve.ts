import { setTimeout as sleep } from "node:timers/promises";
import { outlastOutage } from "@/server/database/outlast";
import type { ImprovementView } from "@/server/learning/loop/read";
import type { LoopRequest } from "@/server/learning/loop/start";
import { TRIALS_HELD } from "@/server/run/evals";
import { STAGE_WORDS } from "@/server/run/improvements";
import { withConnection, type Connection } from "../connect";
import { improvementText, proposalLine } from "../evals/improvement-text";
import { EXIT } from "../exit";
import { print, printJson, tell, type JsonOption } from "../output";
import { Progress } from "../progress";
import { located, sideBySide, withCases, type Options, type Work } from "./eval";

const LOOK_EVERY_MS = 500;

type Choices = Omit<LoopRequest, keyof Options | "caseIds" | "secrets">;

export function improve(suite: string, options: Options & Choices): Promise<number> {
  const { proposerTokens, harness, agent, rounds, proposals, looks, trials, maxTrials, json } = options;
  const models = { proposer: located(options.proposer), model: located(options.model) };
  const chosen = { ...models, proposerTokens, harness, agent, rounds, proposals, looks, trials, maxTrials };
  return withCases(suite, options, async (connection, _work, request) => {
    const { id } = await connection.api.improvements.start.mutate({ ...request, ...chosen });
    if (!json) tell(`Started ${id}${connection.publicUrl ? `: ${connection.publicUrl}/improve/loops/${id}` : "."}`);
    return attend(connection, id, options);
  });
}

export function resume(id: string, options: JsonOption): Promise<number> {
  return withConnection(async (connection) => {
    await connection.api.improvements.resume.mutate({ id });
    return attend(connection, id, options);
  });
}

export function cancel(id: string, { json }: JsonOption): Promise<number> {
  return withConnection(async (connection) => {
    await connection.api.improvements.cancel.mutate({ id });
    if (connection.journal) await followAndWork(connection, id, true);
    if (json) printJson({ id });
    else print(`Cancelled ${id}.`);
    return EXIT.ok;
  });
}

async function attend(connection: Connection, id: string, { json = false }: JsonOption): Promise<number> {
  const hasFinished = await followAndWork(connection, id, json);
  const view = (await connection.api.improvements.get.query({ id })) as ImprovementView;
  if (json) printJson(view);
  else print(improvementText(view));
  if (hasFinished) return view.counts.accepted > 0 ? EXIT.ok : view.stop === "failed" ? EXIT.failed : EXIT.notVerified;
  const next = connection.journal ? "Stopped. Go on" : "The loop goes on in the server. Follow it";
  tell(`\n${next} with "${resumeCommand(id)}".`);
  return EXIT.interrupted;
}

const resumeCommand = (id: string): string => `belay improvements resume ${id}`;

async function followAndWork(connection: Connection, id: string, quiet: boolean): Promise<boolean> {
  const work = await workerIfAlone(connection);
  return sideBySide(
    (stop) => follow(connection, id, quiet, stop),
    work && ((stop) => work(id, stop)),
    resumeCommand(id),
  );
}

async function workerIfAlone({ settings, journal }: Connection): Promise<Work | undefined> {
  if (!journal) return undefined;
  const [{ selectSandbox }, { workOnImprovement }] = await Promise.all([
    import("@/server/sandbox/select"),
    import("@/workers/solo"),
  ]);
  const sandbox = await selectSandbox(settings);
  return (id, stop) => workOnImprovement({ settings, journal, sandbox }, id, stop);
}

async function follow({ api }: Connection, id: string, quiet: boolean, stop: AbortSignal): Promise<boolean> {
  const progress = new Progress();
  const told = new Set<string>();
  const tellOnce = (tone: "heading" | "plain" | "warn", text: string): void => {
    if (!told.has(text)) progress.show([{ tone, text }]);
    told.add(text);
  };
  let shown = "";
  try {
    while (!stop.aborted) {
      const view = (await outlastOutage(() => api.improvements.get.query({ id }), stop)) as ImprovementView;
      if (view.status === "finished") return true;
      const { evalId, round, stage } = view;
      const measuring = evalId ? await outlastOutage(() => api.evals.progress.query({ id: evalId }), stop) : undefined;
      const before = told.size;
      if (measuring?.held) tellOnce("warn", TRIALS_HELD);
      if (!quiet) {
        for (const each of view.rounds.flatMap(({ proposals }) => proposals)) tellOnce("plain", proposalLine(each));
        if (stage !== "done") tellOnce("heading", `Round ${round}: ${STAGE_WORDS[stage]}`);
        const left = measuring ? measuring.states.waiting + measuring.states.running : 0;
        const line = left > 0 ? `Trials to go: ${left}` : STAGE_WORDS[stage];
        if (line !== shown || told.size > before) progress.busy((shown = line));
      }
      await sleep(LOOK_EVERY_MS);
    }
    return false;
  } finally {
    progress.pause();
  }
}
