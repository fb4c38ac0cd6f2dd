import { parseArgs } from "node:util";
import { messageOf } from "@/server/base/errors";
import { CRASH_POINTS } from "@/server/machine/crash-points";
import { line, wholeIn } from "../support/suite-command";
import { runChaos } from "./suite";

const USAGE = "npm run chaos -- [--kills 100] [--seed 1] [--workers 3] [--queue redis|postgres]";
const PROGRESS_EVERY = 25;

/** Exits 0 when every promise held, 1 when one did not, and 2 on bad arguments. */
export async function main(args) {
  let options;
  try {
    options = optionsIn(args);
  } catch (error) {
    console.error(`${messageOf(error)}\nUsage: ${USAGE}`);
    return 2;
  }
  let told = 0;
  const began = Date.now();
  const onProgress = (kills) => {
    if (kills < told + PROGRESS_EVERY) return;
    told = kills;
    console.error(`${kills} of ${options.kills} kills after ${Math.round((Date.now() - began) / 1000)} s`);
  };
  const report = await runChaos({ ...options, onProgress });

  const { seed, workers, queue } = options;
  console.log(`Seed ${seed}, ${workers} workers, queue on ${queue}: ${report.runs} runs in ${report.seconds} s\n`);
  line(report.kills, "kills of a worker that held a run");
  for (const name of Object.keys(report.counts).toSorted()) line(report.counts[name], name);
  line(report.points.size, `of ${CRASH_POINTS.length} crash points hit`);
  line(report.requestsByWoken, "stale model requests from workers that woke");
  line(report.interruptions.length, "interruptions", [...new Set(report.interruptions)]);
  console.log();
  for (const [name, cases] of Object.entries(report.faults)) line(cases.length, name, cases);
  return Object.values(report.faults).flat().length === 0 ? 0 : 1;
}

function optionsIn(args) {
  const defaults = { kills: "100", seed: "1", workers: "3", queue: "redis" };
  const options = Object.entries(defaults).map(([name, value]) => [name, { type: "string", default: value }]);
  const { values } = parseArgs({ args, options: Object.fromEntries(options) });
  if (!["redis", "postgres"].includes(values.queue)) throw new Error("--queue must be redis or postgres.");
  return {
    kills: wholeIn(values, "kills", 1, 100_000),
    seed: wholeIn(values, "seed", 0, 2 ** 32),
    workers: wholeIn(values, "workers", 3, 16),
    queue: values.queue,
  };
}
