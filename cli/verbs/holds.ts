import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { counted } from "@/server/receipt/figures";
import { liftCommand, scopeWords } from "@/server/run/holds";
import { withConnection, type Api } from "../connect";
import { EXIT } from "../exit";
import { print, printJson, table, type JsonOption } from "../output";

interface Options extends JsonOption {
  all?: boolean;
  project?: string;
  workflow?: string;
  reason?: string;
}

/** One run, or many. */
export async function pause(runId: string | undefined, options: Options): Promise<number> {
  const { json, ...asked } = options;
  if (isOneRun("pause", runId, options)) return (await import("./control")).pause(runId, options);
  return change(
    json,
    (api) => api.holds.pause.mutate(asked),
    ({ changed }) => (changed ? "Paused. Runs at work stop after the step in hand." : "That was paused already."),
  );
}

export async function resume(runId: string | undefined, options: Options): Promise<number> {
  const { json, ...asked } = options;
  if (isOneRun("resume", runId, options)) return (await import("./run")).resume(runId, options);
  return change(
    json,
    (api) => api.holds.resume.mutate(asked),
    ({ changed, runs }) => (changed ? `Resumed. It held ${counted(runs, "run")}.` : "There was no such pause."),
  );
}

export function stop({ json, project, all = project === undefined, reason }: Options): Promise<number> {
  return change(
    json,
    (api) => api.holds.stop.mutate({ all, project, reason }),
    ({ changed }) =>
      changed
        ? "No effect or delivery leaves from now on. This cannot call back a request that has left, or hold what a command sends over the network."
        : "That switch was thrown already.",
  );
}

export function release({ json, project, all = project === undefined }: Options): Promise<number> {
  return change(
    json,
    (api) => api.holds.release.mutate({ all, project }),
    ({ changed, runs }) => (changed ? `Released. It held ${counted(runs, "run")}.` : "There was no such stop switch."),
  );
}

export async function list({ json }: JsonOption): Promise<number> {
  const { items } = await withConnection(({ api }) => api.holds.list.query());
  if (json) printJson(items);
  else print(standingText(items));
  return EXIT.ok;
}

function isOneRun(verb: string, runId: string | undefined, { all, project, workflow }: Options): runId is string {
  const isMany = all !== undefined || project !== undefined || workflow !== undefined;
  if (isMany !== (runId !== undefined)) return !isMany;
  throw new BelayError("bad_input", `Say what to ${verb}: either a run, or --workflow NAME, --project NAME or --all.`);
}

/** Makes the change, and shows what stands after it. */
function change<Result extends object>(
  json: boolean | undefined,
  make: (api: Api) => Promise<Result>,
  wordsOf: (result: Result) => string,
): Promise<number> {
  return withConnection(async ({ api }) => {
    const result = await make(api);
    const { items } = await api.holds.list.query();
    if (json) printJson({ ...result, holds: items });
    else print(`${wordsOf(result)}\n\n${standingText(items)}`);
    return EXIT.ok;
  });
}

function standingText(holds: Awaited<ReturnType<Api["holds"]["list"]["query"]>>["items"]): string {
  if (holds.length === 0) return "No pause or stop switch stands.";
  const rows = holds.map((hold) =>
    [hold.kind, scopeWords(hold), String(hold.heldRuns), hold.by, liftCommand(hold), hold.reason ?? ""].map((cell) =>
      oneLine(cell, 300),
    ),
  );
  return table([["HOLD", "OF", "RUNS", "BY", "TO LIFT IT", "REASON"], ...rows]);
}
