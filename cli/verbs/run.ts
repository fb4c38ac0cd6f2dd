import { BelayError, messageOf } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { receiptMarkdown } from "@/server/receipt/markdown";
import { capSentence, unpricedUnderBudget } from "@/server/receipt/spend-sentences";
import { holdWords, liftCommand } from "@/server/run/holds";
import { isWorkflow } from "@/server/workflow/parse";
import { approvalText, howToAnswer } from "../approval-text";
import { withConnection, type Connection } from "../connect";
import { contractInput } from "../contract-input";
import { unknownEffectText } from "../effect-text";
import { EXIT } from "../exit";
import { canAsk, follow, type Followed, type Following } from "../follow";
import { givenParameters, type ParameterOptions } from "../given-parameters";
import { print, printJson, tell, type JsonOption } from "../output";
import type { ProjectOption } from "../project-option";
import { shutdownSignal } from "../shutdown";
import { loadTask } from "../task";

type Work = (runId: string, stop: AbortSignal) => Promise<void>;

export async function run(
  fileOrObjective: string,
  options: JsonOption & ProjectOption & ParameterOptions & { harness?: string },
): Promise<number> {
  const parameters = await givenParameters(options);
  const task = await loadTask(fileOrObjective);
  if (!task) return EXIT.badInput;
  const { text, directory } = task;
  return withConnection(async (connection) => {
    // First, so that a machine with no sandbox refuses before there is a run.
    const work = await workerIfAlone(connection);
    const told = isWorkflow(text) ? [] : await warnOfPrices(connection, text, options.project);
    const start = isWorkflow(text)
      ? await (await import("../workflow-file")).workflowInput(connection, text, directory, options.project)
      : await contractInput(connection, text, directory);
    const { runId } = await connection.api.runs.start.mutate({
      ...start,
      parameters,
      project: options.project,
      harness: options.harness,
    });
    return attend(connection, work, runId, 0, { ...options, told });
  });
}

/** Under a cap there is nothing to warn of, because the start is refused. */
async function warnOfPrices({ api }: Connection, contract: string, project: string | undefined): Promise<string[]> {
  const { unpriced } = await api.contracts.check.mutate({ contract, project });
  const warnings = unpriced.map(({ model }) => unpricedUnderBudget(model));
  const told = warnings.filter((warning, index) => warning === unpriced[index]?.message).map((each) => oneLine(each));
  for (const warning of told) tell(`belay: warning: ${warning}`);
  return told;
}

export function resume(runId: string, options: JsonOption): Promise<number> {
  return withConnection(async (connection) => {
    const { seq } = await connection.api.runs.resume.mutate({ runId });
    return attend(connection, await workerIfAlone(connection), runId, seq, options);
  });
}

export async function workerIfAlone({ settings, journal }: Connection): Promise<Work | undefined> {
  if (!journal) return undefined;
  const [{ selectSandbox }, { workSolo }] = await Promise.all([
    import("@/server/sandbox/select"),
    import("@/workers/solo"),
  ]);
  const sandbox = await selectSandbox(settings);
  return (runId, stop) => workSolo({ settings, journal, sandbox }, runId, stop);
}

export async function attend(
  connection: Connection,
  work: Work | undefined,
  runId: string,
  afterSeq: number,
  { json = false, unattended = false, told }: JsonOption & Pick<Following, "told"> & { unattended?: boolean },
): Promise<number> {
  const ask = !json && !unattended && canAsk();
  let closeDoor: (() => Promise<void>) | undefined;
  const onRemote = async (): Promise<void> => {
    closeDoor = await (await import("./connect")).invite(connection, runId);
  };
  const following = { afterSeq, quiet: json, ask, stay: false, told, onRemote };
  // Under the same worker, since stopping one cuts off what it is sending.
  const thenDeliver = async (followed: Followed, stop: AbortSignal): Promise<Followed> => {
    const { receipt } = followed.view;
    if (!receipt?.deliveries && !receipt?.clauses.some(({ section }) => section === "deliver")) return followed;
    await (await import("../delivering")).watchDeliveries(connection, runId, { quiet: json }, stop);
    return { ...followed, view: (await connection.api.runs.get.query({ runId })) as Followed["view"] };
  };
  const followed = await followAndWork(connection, work, runId, following, thenDeliver).finally(() => closeDoor?.());
  const { view } = followed;
  if (json) printJson(view);
  else if (view.receipt) print(`${process.stdout.isTTY ? "\n" : ""}${receiptMarkdown(view.receipt).trimEnd()}`);
  return conclude(connection, followed, json);
}

export async function followAndWork(
  { api }: Connection,
  work: Work | undefined,
  runId: string,
  following: Omit<Following, "stop">,
  afterwards?: (followed: Followed, stop: AbortSignal) => Promise<Followed>,
): Promise<Followed> {
  const done = new AbortController();
  const stop = AbortSignal.any([shutdownSignal(), done.signal]);
  // Whichever ends first, by failure too, ends the other.
  const [followed, worked] = await Promise.allSettled([
    follow(api, runId, { ...following, stop })
      .then((ended) => afterwards?.(ended, stop) ?? ended)
      .finally(() => done.abort()),
    work?.(runId, stop).finally(() => done.abort()),
  ]);
  if (worked.status === "rejected") throw cutOff(runId, messageOf(worked.reason), worked.reason);
  if (followed.status === "rejected") throw cutOff(runId, messageOf(followed.reason), followed.reason);
  return followed.value;
}

export function cutOff(runId: string, message: string, cause?: unknown): BelayError {
  return new BelayError("setup", `${oneLine(message)} Nothing is lost: go on with "belay resume ${runId}".`, { cause });
}

/** Says what to do next, and gives the exit code. */
function conclude({ publicUrl, journal }: Connection, { view, interruption }: Followed, json: boolean): number {
  const { runId, receipt } = view;
  if (!json)
    for (const effect of view.unknownEffects ?? []) (receipt ? tell : print)(unknownEffectText(effect, publicUrl));
  if (receipt) {
    if (receipt.stop) tell(`belay: ${oneLine(receipt.stop.detail)}`);
    if (!json && !receipt.review && !receipt.attested && !receipt.parent && receipt.changed.length > 0) {
      tell(`\nNext: belay diff ${runId}, then belay accept ${runId} or belay reject ${runId} --reason TEXT`);
      if (!receipt.stages) tell(`To have it changed: belay request-changes ${runId} --comment TEXT`);
    }
    return view.verdict === "verified" ? EXIT.ok : EXIT.notVerified;
  }
  if (interruption) throw cutOff(runId, interruption);
  if (view.status === "paused") {
    const { hold } = view;
    if (hold) tell(oneLine(`belay: Held by ${holdWords(hold)}. Lift that with "${liftCommand(hold)}".`));
    if (!json) print(`Paused. Go on with "belay resume ${runId}".`);
    return EXIT.waiting;
  }
  if (view.status !== "waiting") {
    tell(`\n${journal ? "Stopped. Go on" : "The run goes on in the server. Follow it"} with "belay resume ${runId}".`);
    return EXIT.interrupted;
  }
  if (view.cap) tell(`belay: ${oneLine(capSentence(view.cap))} Then: belay resume ${runId}`);
  else if (!json) {
    for (const request of view.pendingApprovals) {
      print(`${request.id}: ${approvalText(request, process.stdout)}\n\n${howToAnswer(request)}\n`);
    }
    for (const what of view.waitsFor ?? []) print(oneLine(what));
    print(`Then: belay resume ${runId}${publicUrl ? `\nOr answer at ${publicUrl}/approvals` : ""}`);
  }
  return EXIT.waiting;
}
