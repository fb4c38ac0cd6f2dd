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

const rows = ROWS.map((each) => ({ ...each, id: `${each.title}: ${each.what}`, value: valueOf(each.figure) }));
print(rows.map((each) => ({ ...each, limit: describeFigure(each.value, each.unit) })));

// A probe may wait on nothing but a timer that would let the process end.
setInterval(() => {}, 1000);
const world = ["served", "inside"].includes(kind) ? await (await import("./world")).openWorld(kind) : undefined;
try {
  for (const { id, value, test } of rows.filter((each) => each.test?.kind === kind && each.id.match(only))) {
    const margin = Math.round(value * (test.margin ?? 0));
    const start = performance.now();
    const at = await outcomeOf(test.probe, value - margin, world);
    const beyond = await outcomeOf(test.probe, value + (margin || 1), world);
    print({
      id,
      at,
      beyond,
      ms: Math.round(performance.now() - start),
      peakBytes: process.resourceUsage().maxRSS * 1024,
    });
  }
} finally {
  await world?.close();
}
process.stdout.write("", () => process.exit());
