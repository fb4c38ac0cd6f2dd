import { sha256 } from "@/server/base/digest";
import type { Check } from "@/server/contract/contract";
import { findBaseline, storeBaseline } from "@/server/journal/baselines";
import { succeeded } from "@/server/run/stops";
import { calibrateCanaries } from "./canary-run";
import { CannotRun } from "./cannot-run";
import { buildsBefore, type Rigs } from "./rig";
import { runOn } from "./run-on";
import { runnerFingerprint } from "./runner-fingerprint";
import type { Baseline } from "./weigh";

/** Raise it when a stored baseline would now be read or made differently. */
const FORMAT = 1;

/** What the check does on the untouched base. Undefined when the base's set-up fails. */
export async function baselineOf(rigs: Rigs, check: Check): Promise<Baseline | undefined> {
  const { journal } = rigs.lab;
  const key = await keyOf(rigs, check);
  const stored = await findBaseline(journal, key);
  if (stored) return { ...(JSON.parse(Buffer.from(stored).toString()) as Baseline), cached: true };

  const setup = await rigs.base.setUp();
  if (setup && !succeeded(setup)) return undefined;
  try {
    const { outcome, report } = await runOn(rigs, rigs.base, check);
    const baseline: Baseline = {
      passed: succeeded(outcome) && !report?.tests.failed,
      exitCode: outcome.exitCode,
      report: report && { ...report, cases: report.cases.map(({ message: _text, ...test }) => test) },
      canaryFiles: await calibrateCanaries(rigs, check),
    };
    // A timeout may say more about this machine's load than about the base.
    if (!outcome.timedOut) await storeBaseline(journal, key, Buffer.from(JSON.stringify(baseline)));
    return baseline;
  } catch (error) {
    if (error instanceof CannotRun) return { passed: false, exitCode: null, canaryFiles: [], trouble: error.message };
    throw error;
  }
}

async function keyOf(rigs: Rigs, check: Check): Promise<string> {
  const { lab, guard } = rigs;
  const { base, contract, hidden, parameters } = lab.recorder.run;
  const { source: _source, ref: _ref, ...workspace } = contract.workspace;
  const { run, report, stage, timeoutMs, build, canaries, isolated } = check;
  return sha256(
    JSON.stringify([
      FORMAT,
      base.tree,
      workspace,
      { run, report, stage, timeoutMs, build, canaries, isolated },
      hidden.filter((file) => file.check === check.name),
      buildsBefore(lab, check.name).map((each) => each.run),
      guard.protectedPaths,
      lab.sandbox.facts,
      await runnerFingerprint(rigs),
      ...(parameters ? [parameters] : []),
      ...(lab.recorder.run.stage?.artifacts ?? []),
    ]),
  );
}
