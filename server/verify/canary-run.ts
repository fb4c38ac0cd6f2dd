import type { Check } from "@/server/contract/contract";
import { listed } from "@/server/receipt/not-verified";
import { plantCanaries, type Planting } from "./canaries/plant";
import { allowsCanaries, answered, isCanary, type CanaryRun } from "./canaries/read";
import { hiddenFilesOf, type Execution } from "./execute";
import type { Rigs } from "./rig";
import { runOn } from "./run-on";
import type { Baseline, Weighed } from "./weigh";

const MAX_PLANTED_FILES = 300;
const OUTPUT_BYTES = 16_000_000;

/**
 * The files in which this check runs a planted test and reports it truly. It is tried on the base with the canaries
 * alone, so that neither a name filter nor the bug itself is later taken for cheating.
 */
export async function calibrateCanaries(rigs: Rigs, check: Check): Promise<string[]> {
  const { stage, canaries, isolated, run } = check;
  if (!canaries || isolated || stage === "syntax" || stage === "types" || !allowsCanaries(run)) return [];
  const { hidden, base } = rigs.lab.recorder.run;
  const { testFiles, readOnly } = rigs.guard;
  const paths = [
    ...hidden.filter((file) => file.check === check.name).map(({ path }) => path),
    ...readOnly.filter((path) => run.includes(path)),
    ...testFiles,
  ];
  const plantings = await plantIn(rigs, check, [...new Set(paths)].slice(0, MAX_PLANTED_FILES), () => base.tree);
  if (plantings.length === 0) return [];
  const lay = plantings.map(({ path, alone }) => ({ path, bytes: alone }));
  const execution = await runOn(rigs, rigs.base, check, { lay, outputLimit: OUTPUT_BYTES });
  const seen = canaryRunOf(execution);
  // A command that prints a test file names its canaries too, without having run them.
  const isEchoed = ({ alone }: Planting): boolean =>
    !execution.report &&
    new TextDecoder()
      .decode(alone)
      .split("\n")
      .every((line) => seen.output.includes(line));
  return plantings.filter((planting) => answered(planting, seen) && !isEchoed(planting)).map(({ path }) => path);
}

/** Runs a check that has passed once more, with canaries among its tests. `failuresBefore` were its known failures. */
export async function holdToCanaries(
  rigs: Rigs,
  check: Check,
  { canaryFiles }: Baseline,
  failuresBefore: number,
): Promise<Weighed> {
  const { base, tree } = rigs.lab.recorder.run;
  const { liftedTests, newTests } = rigs.guard;
  const plantings = await plantIn(rigs, check, canaryFiles, (path) => (liftedTests.includes(path) ? tree : base.tree));
  const unplanted = canaryFiles.filter((path) => !plantings.some((planting) => planting.path === path));
  const risks = unplanted.length > 0 ? [`no canary could be planted in the changed ${listed(unplanted)}.`] : [];
  if (plantings.length === 0) return { status: "passed", risks };

  const lay = plantings.map(({ path, appended }) => ({ path, bytes: appended }));
  const execution = await runOn(rigs, rigs.guarded, check, { lay, without: newTests, outputLimit: OUTPUT_BYTES });
  const seen = canaryRunOf(execution);
  const unanswered = plantings.filter((planting) => !answered(planting, seen)).map(({ path }) => path);
  if (unanswered.length > 0) {
    const reason = `Its result is void: tests planted in ${listed(unanswered)} were not run and reported truly. The code under test may end the run early or forge its result.`;
    return { status: "failed", reason };
  }
  // A forger that steps aside when it sees canaries lets the real failure through.
  const failed = seen.cases.filter((test) => test.status === "failed" && !test.wholeFile && !isCanary(test, plantings));
  const surplus = seen.cases.length > 0 ? failed.length : (execution.report?.tests.failed ?? 0) - plantings.length;
  if (surplus > failuresBefore) {
    return {
      status: "failed",
      reason: "Its result is void: its tests fail when they run beside planted ones.",
      findings: failed.map(({ name }) => name),
    };
  }
  return {
    status: "passed",
    risks,
    findings: [`Planted tests passed and failed as they must, in ${listed(plantings.map(({ path }) => path))}.`],
  };
}

async function plantIn(
  { lab }: Rigs,
  check: Check,
  paths: string[],
  treeOf: (path: string) => string,
): Promise<Planting[]> {
  const hidden = await hiddenFilesOf(lab, check);
  const plantings: Planting[] = [];
  for (const path of paths) {
    const source = hidden.find((file) => file.path === path)?.bytes ?? (await lab.store.readFile(treeOf(path), path));
    const planting = source && plantCanaries(path, source);
    if (planting) plantings.push(planting);
  }
  return plantings;
}

function canaryRunOf({ outcome, report }: Execution): CanaryRun {
  return { exitCode: outcome.exitCode, output: outcome.output, cases: report?.cases ?? [] };
}
