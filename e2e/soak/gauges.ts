import { existsSync, readdirSync, readFileSync } from "node:fs";

/** More than this from the second quarter to the last is growth. The first quarter is for warming up. */
const FLAT_RATIO = 1.15;
/** Counts of files and connections also swing with the load, by as much as one pool holds. */
const COUNT_SLACK = 10;

export function residentMb(pid) {
  return Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;
}

export const openFiles = (pid) => readdirSync(`/proc/${pid}/fd`).length;

export const entriesOf = (folder) => (existsSync(folder) ? readdirSync(folder) : []);

/** Zombies too. */
export function childrenOf(pid) {
  return entriesOf(`/proc/${pid}/task`).flatMap((task) =>
    readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").split(" ").filter(Boolean),
  );
}

/** Each gauge's median in each quarter of the samples. */
export function trendsOf(samples) {
  const size = Math.floor(samples.length / 4);
  return Object.keys(samples[0]).map((name) => {
    const quarters = [0, 1, 2, 3].map((quarter) =>
      median(samples.slice(quarter * size, (quarter + 1) * size).map((sample) => sample[name])),
    );
    const most = quarters[1] * FLAT_RATIO + (name.endsWith("MB") ? 0 : COUNT_SLACK);
    return { name, quarters, ratio: quarters[3] / quarters[1], grows: quarters[3] > most };
  });
}

function median(values) {
  return values.toSorted((one, other) => one - other)[Math.floor(values.length / 2)];
}
