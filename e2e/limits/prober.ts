import { BelayError } from "@/server/base/errors";
import { Refusal } from "@/server/contract/scalar";
import { describeFigure, valueOf } from "./figures";
import { ROWS } from "./rows";

// The child process of table.test.ts. It prints the rows, and then a line of JSON for each probe of one kind.

const [kind, only = ""] = process.argv.slice(2);
const print = (value) => process.stdout.write(`${JSON.stringify(value)}\n`);

async function outcomeOf(probe, amount, world) {
  try {
    const result = await probe(amount, world);
    const isRefused =
      result === false || result instanceof Refusal || result?.ok === false || result?.success === false;
    return isRefused ? `not taken: ${JSON.stringify(result.error?.issues ?? result).slice(0, 400)}` : "taken";
  } catch (error) {
    return `${error instanceof BelayError ? "not taken" : "crashed"}: ${error.message}`;
  }
}

const rows = ROWS.map((each) => ({ ...each, id: `${each.page}: ${each.what}`, value: valueOf(each.figure) }));
print(rows.map((each) => ({ ...each, limit: describeFigure(each.value, each.unit) })));

const world = kind === "served" ? await (await import("./world")).openWorld() : undefined;
try {
  for (const { id, value, test } of rows.filter((each) => each.test?.kind === kind && each.id.match(only))) {
    const [at, beyond] = [await outcomeOf(test.probe, value, world), await outcomeOf(test.probe, value + 1, world)];
    print({ id, at, beyond, peakBytes: process.resourceUsage().maxRSS * 1024 });
  }
} finally {
  await world?.close();
}
process.stdout.write("", () => process.exit());
