import { parseArgs } from "node:util";
import { messageOf } from "@/server/base/errors";
import { line, wholeIn } from "../support/suite-command";
import { runSoak } from "./suite";

const USAGE = "npm run soak -- [--minutes 60] [--every 3] [--seed 1]";

/** Exits 0 when every gauge is flat and nothing is left over, 1 when not, and 2 on bad arguments. */
export async function main(args) {
  let options;
  try {
    options = optionsIn(args);
  } catch (error) {
    console.error(`${messageOf(error)}\nUsage: ${USAGE}`);
    return 2;
  }
  const onProgress = (now) =>
    console.error(
      Object.entries(now)
        .map(([name, value]) => `${name} ${Math.round(value)}`)
        .join("; "),
    );
  const { runs, kills, trends, leftovers, warnings } = await runSoak({ ...options, onProgress });

  console.log(`Seed ${options.seed}: ${runs} runs and ${kills} kills in ${options.minutes} minutes\n`);
  console.log("Median of each quarter, and the last over the second");
  for (const { name, quarters, ratio, grows } of trends) {
    const figures = quarters.map((value) => value.toFixed(0).padStart(6)).join("");
    console.log(`${name.padEnd(24)}${figures}  ${ratio.toFixed(2)} ×${grows ? "  grows" : ""}`);
  }
  console.log();
  line(warnings.length, "lines in the logs", warnings.slice(0, 20));
  for (const [name, cases] of Object.entries(leftovers)) line(cases.length, name, cases);
  const isFlat = trends.every(({ grows }) => !grows);
  return isFlat && Object.values(leftovers).flat().length === 0 ? 0 : 1;
}

function optionsIn(args) {
  const defaults = { minutes: "60", every: "3", seed: "1" };
  const options = Object.entries(defaults).map(([name, value]) => [name, { type: "string", default: value }]);
  const { values } = parseArgs({ args, options: Object.fromEntries(options) });
  return {
    minutes: wholeIn(values, "minutes", 1, 1440),
    everyMs: wholeIn(values, "every", 1, 600) * 1000,
    seed: wholeIn(values, "seed", 0, 2 ** 32),
  };
}
