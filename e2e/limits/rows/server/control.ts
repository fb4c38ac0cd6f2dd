import { call, shell, write } from "../../../support/scripts";
import { counting, page, printing, refused, row, served, within, x } from "../../row";

const waiting = (world) => world.shared("waiting", () => world.run([call("ask_human", { question: "Which?" })]));

async function compared({ run, get }, turns, fields) {
  const [a, b] = [await run([], fields), await run(turns, fields)];
  return get("runs.compare", { a: a.runId, b: b.runId });
}

export const CONTROL_ROWS = page("control", "Control", [
  refused(
    "A message to a run",
    "run/control#MAX_MESSAGE_CHARACTERS",
    "characters",
    served(async (n, { run, post }) =>
      post("runs.message", { runId: (await run([call("ask_human", { question: "Which?" })])).runId, message: x(n) }),
    ),
  ),
  refused(
    "Messages to one run",
    "journal/control#MAX_MESSAGES",
    "",
    served(
      counting(async (n, world) =>
        world.post("runs.message", { runId: (await waiting(world)).runId, message: `m${n}` }),
      ),
    ),
  ),
  row(
    "Differing tests that a comparison lists",
    "receipt/comparison#MAX_DIFFERING_TESTS",
    "",
    "The first are listed",
    served(async (n, world) => {
      const run = `echo 1..${n}; seq -f "$(test -e a || echo 'not ')ok - t%g" ${n}`;
      return (await compared(world, [write("a", "a")], { acceptance: { run, report: "tap" } })).tests.length === n;
    }),
  ),
  row(
    "The diff between two results",
    "engine/compare#MAX_PATCH_MB * 1e6",
    "bytes",
    "The comparison says so, and shows the rest",
    within(
      0.01,
      served(async (n, world) => "patch" in (await compared(world, [shell(`${printing(n)} > a`)])).resultDiff),
    ),
  ),
]);
