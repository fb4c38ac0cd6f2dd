import { availableParallelism } from "node:os";
import { rowOf, TABLE_HEAD, type Figure } from "./figures";
import { command, edit } from "./measures/checkpoints";
import { commandLine, liveView } from "./measures/doors";
import { busyWorker, waitingRuns } from "./measures/fleet";
import { projectMap } from "./measures/map";
import { recallQuality, recallSpeed, recallSpeedIndexed } from "./measures/recall";
import { runPage } from "./measures/run-page";
import { atScale } from "./measures/scale";
import { warmStart } from "./measures/start";
import { longRun, manyRuns, oneRun } from "./measures/turns";
import { openRig, type Rig } from "./rig";

const MEASURES: Record<string, (rig: Rig) => Promise<Figure[]>> = {
  turn: oneRun,
  throughput: manyRuns,
  growth: longRun,
  command,
  edit,
  browser: liveView,
  "run-page": runPage,
  fleet: busyWorker,
  waiting: waitingRuns,
  cli: commandLine,
  start: warmStart,
  recall: recallSpeed,
  "recall-pgvector": recallSpeedIndexed,
  "recall-quality": recallQuality,
  map: projectMap,
  scale: atScale,
};

/** Prints the named measures, or all, as a Markdown table. Each gets a fresh home and a Postgres of its own. */
export async function main(names: string[]): Promise<number> {
  const unknown = names.find((name) => !Object.hasOwn(MEASURES, name));
  if (unknown !== undefined) {
    console.error(`There is no measure "${unknown}". Name some of: ${Object.keys(MEASURES).join(", ")}.`);
    return 2;
  }
  console.log(`Node ${process.version}, ${availableParallelism()} cores\n\n${TABLE_HEAD}`);
  for (const [name, measure] of Object.entries(MEASURES)) {
    if (names.length > 0 && !names.includes(name)) continue;
    const rig = await openRig();
    try {
      for (const figure of await measure(rig)) console.log(rowOf(figure));
    } finally {
      await rig.close();
    }
  }
  return 0;
}
