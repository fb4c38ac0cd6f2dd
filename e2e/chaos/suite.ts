import { audit } from "./audit";
import { diceOf } from "./dice";
import { fateOf, liveAndDie } from "./faults";
import { startRig } from "./rig";
import { RUNS_PER_WORKER, startWorkerProcess } from "./worker";

/** A run that is still open this long after the last kill is lost. */
const DRAIN_MS = 100_000;

/** One undisturbed run, then runs under fire until `kills` workers have died holding one, then calm until all end. */
export async function runChaos({ kills, seed, workers = 3, queue = "redis", onProgress = () => {} }) {
  const began = Date.now();
  const rig = await startRig({ seed, queue });
  const tally = { kills: 0, counts: {}, points: new Set(), deaths: [] };
  try {
    await rig.startRun();
    await inCalm(rig, 1);

    let born = 0;
    let living = 0;
    let isOver = false;
    const slot = async () => {
      while (!isOver && tally.kills + living < kills && tally.deaths.length === 0) {
        born += 1;
        living += 1;
        await liveAndDie(rig, fateOf(diceOf(seed, born), born), tally).finally(() => (living -= 1));
        onProgress(tally.kills);
      }
    };
    const slots = Array.from({ length: workers }, slot);
    const tending = rig.tend(
      () => workers * RUNS_PER_WORKER,
      () => isOver,
    );
    await Promise.race([Promise.all(slots), tending]).finally(() => {
      isOver = true;
      return Promise.allSettled([...slots, tending]);
    });

    await inCalm(rig, workers);
    const { faults, ...seen } = await audit(rig);
    return {
      ...tally,
      ...seen,
      faults: { ...faults, "workers that ended by themselves": tally.deaths },
      runs: rig.runIds.length,
      seconds: Math.round((Date.now() - began) / 1000),
    };
  } finally {
    await rig.close();
  }
}

async function inCalm(rig, count) {
  const workers = await Promise.all(Array.from({ length: count }, () => startWorkerProcess(rig)));
  const deadline = Date.now() + DRAIN_MS;
  try {
    const broken = workers.find(({ wasReady }) => !wasReady);
    if (broken) throw new Error(`A worker did not start: ${broken.stderr}`);
    await rig.tend(
      () => 0,
      () => Date.now() > deadline,
    );
  } finally {
    for (const worker of workers) worker.signal("SIGKILL");
    await Promise.all(workers.map(({ ended }) => ended));
  }
}
