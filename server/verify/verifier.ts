import { join } from "node:path";
import { describeRung, isHidden, ladderOf, type Rung } from "@/server/contract/ladder";
import type { Stage } from "@/server/contract/stages";
import { crashPoint } from "@/server/machine/crash-points";
import { requireRoom } from "@/server/machine/full-disk";
import type { Model, ModelRequest } from "@/server/models/model";
import { violations } from "@/server/policy/paths";
import type { CheckResult, Violation } from "@/server/run/evidence";
import { succeeded } from "@/server/run/stops";
import type { Base, Change, CommandOutcome } from "@/server/run/values";
import { failedByCode } from "@/server/run/verdict";
import { redactData } from "@/server/secrets/redaction/data";
import { resolvePath } from "@/server/workspace/files/resolve";
import { removeFolder } from "@/server/workspace/folders";
import { leafAt, MODE } from "@/server/workspace/git/tree";
import { isWithin, treePath } from "@/server/workspace/paths";
import { CannotRun } from "./cannot-run";
import { runCommandCheck } from "./command-check";
import { runDeclaredCheck } from "./declared-check";
import { guardOf } from "./guard";
import { judgeSentences } from "./judge/judge";
import type { Lab } from "./lab";
import { rigsOf, type Rigs } from "./rig";

/** Judges the run's tree. It works from the snapshot alone, so nothing else of the agent's workspace carries over. */
export async function verify(lab: Lab, attempt: number, judge: Model | undefined): Promise<void> {
  const { recorder, store, sandbox, folder, signal } = lab;
  const { base, tree } = recorder.run;
  recorder.record({ type: "verification.started", attempt, tree, sandbox: sandbox.facts });
  await recorder.commit();
  crashPoint("verification.after_start");
  try {
    const changes = await store.changes(base.tree, tree);
    const broken = await brokenClauses(lab, changes);
    const guard = await guardOf(lab, changes);
    const setup = broken.length === 0 ? await climbLadder(rigsOf(lab, guard)) : undefined;

    const checks = recorder.run.verifying?.checks ?? [];
    if (judge && !failedByCode({ violations: broken, setup, checks }))
      await judgeSentences({ recorder, journal: lab.journal, model: withoutSecrets(judge, lab), store, signal });
    // As after a crash, the verification starts again when the run goes on.
    if (recorder.run.cap) return;
    crashPoint("verification.before_verdict");
    recorder.record({ type: "verification.finished", violations: broken, judgeEdits: guard.edits, setup });
  } finally {
    await removeFolder(folder);
  }
}

export async function brokenClauses(lab: Lab, changes: Change[]): Promise<Violation[]> {
  const { contract, base } = lab.recorder.run;
  return [...violations(contract, changes), ...onWithheldPaths(base, changes), ...(await escapingLinks(lab, changes))];
}

/** Runs set-up, then the checks up to the first stage that fails. Returns set-up's outcome. */
async function climbLadder(rigs: Rigs): Promise<CommandOutcome | undefined> {
  const { recorder, settings } = rigs.lab;
  const ladder = ladderOf(recorder.run.contract);
  if (ladder.length === 0) return undefined;
  // With no agent's workspace before it, this is what shows which hosts set-up needs.
  if (recorder.run.attested) await rigs.base.setUp();
  const setup = await rigs.delivered.setUp();
  if (setup && !succeeded(setup)) return requireRoom(settings.home).then(() => setup);

  let failedStage: Stage | undefined;
  for (const rung of ladder) {
    if (failedStage && rung.check.stage !== failedStage) break;
    recorder.record({ type: "check.started", name: rung.check.name });
    await recorder.commit();
    const result = await resultOf(rigs, rung);
    if (result.status === "failed") await requireRoom(settings.home);
    recorder.record({ type: "check.finished", result });
    crashPoint("verification.after_check");
    if (result.status === "failed") failedStage = result.stage;
  }
  return setup;
}

export async function resultOf(rigs: Rigs, rung: Rung): Promise<CheckResult> {
  const { name, stage } = rung.check;
  const facts = {
    name,
    stage,
    run: describeRung(rung),
    hidden: (rung.kind === "command" && isHidden(rung.check)) || undefined,
  };
  try {
    return {
      ...facts,
      ...(await (rung.kind === "command" ? runCommandCheck(rigs, rung.check) : runDeclaredCheck(rigs, rung.check))),
    };
  } catch (error) {
    rigs.lab.signal.throwIfAborted();
    if (error instanceof CannotRun)
      return { ...facts, status: "failed", reason: error.message, outcome: error.outcome };
    throw error;
  }
}

/** Delivery keeps those paths as the source has them, so what the work put there would be verified and then lost. */
function onWithheldPaths({ withheld = [] }: Base, changes: Change[]): Violation[] {
  const touched = changes.filter(({ path }) =>
    withheld.some((folder) => isWithin(path, folder) || isWithin(folder, path)),
  );
  return touched.map(({ path }) => ({ path, clause: "protect" }));
}

/** What such a link points at is no part of the result, and differs on the machine that receives it. */
async function escapingLinks({ recorder, store, folder }: Lab, changes: Change[]): Promise<Violation[]> {
  const tree = await store.readTree(recorder.run.tree);
  const links = changes.map(({ path }) => path).filter((path) => leafAt(tree, treePath(path))?.mode === MODE.symlink);
  if (links.length === 0) return [];
  const copy = join(folder, "links");
  await store.materialise(tree.id, copy);
  const escaping: Violation[] = [];
  for (const path of links) {
    const absolute = (await store.readFile(tree.id, path))?.[0] === "/".charCodeAt(0);
    if (absolute || !(await resolvePath(copy, path)).ok) escaping.push({ path, clause: "symlink" });
  }
  return escaping;
}

/** A judge reads the result's files themselves, so its requests do not come from the redacted journal. */
function withoutSecrets(judge: Model, { vault }: Lab): Model {
  return {
    tariff: judge.tariff,
    reply: (request, signal) => judge.reply(redactData(vault.redactor, request) as ModelRequest, signal),
  };
}
