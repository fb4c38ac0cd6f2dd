import { parseWorkflow } from "@/server/workflow/parse";
import { shell } from "../../../support/scripts";
import { condition, keyed, page, quick, refused, row, served, slow, x } from "../../row";

const STAGE = { contract: { objective: "x" } };
const workflow = (stages) => parseWorkflow(JSON.stringify({ workflow: "w", stages }));

export const WORKFLOWS_ROWS = page("workflows", "Workflows", [
  refused(
    "Stages of a workflow",
    "workflow/definition#MAX_STAGES",
    "",
    slow((n) => workflow(keyed(n, (each) => [`s${each}`, STAGE]))),
  ),
  refused(
    "A loop's `max`",
    "workflow/definition#MAX_LOOPS",
    "",
    quick((max) => workflow({ a: { ...STAGE, loop: { to: "a", max } } })),
  ),
  refused(
    "`max_items` of a `for_each`",
    "workflow/definition#MAX_ITEMS",
    "",
    quick((n) => workflow({ a: { ...STAGE, for_each: "['a']", max_items: n } })),
  ),
  refused(
    "A stage's `wait`, and `confirm.within`",
    "contract/quantities#MAX_MINUTES * MINUTE",
    "ms",
    quick((n) => workflow({ a: { ...STAGE, wait: `${n}ms` } })),
  ),
  refused(
    "A stage's expression",
    "policy/conditions/check#MAX_CONDITION_LENGTH",
    "characters",
    quick((n) => workflow({ a: { ...STAGE, when: condition(n) } })),
  ),
  ...[
    [
      "Artifacts that a stage hands on",
      "MAX_ARTIFACTS",
      "files",
      (n) => `for n in $(seq ${n}); do echo a > out/$n; done`,
    ],
    ["Their size together", "MAX_ARTIFACT_MIB * 2 ** 20", "bytes", (n) => `head -c ${n} /dev/zero > out/a`],
  ].map(([what, figure, unit, make]) =>
    row(
      what,
      `engine/workflow/hand-on#${figure}`,
      unit,
      "The stage fails",
      served(async (n, { post, get, model }) => {
        const agent = { model: model([shell(`mkdir out; echo a > done; ${make(n)}`), { text: "Done." }]) };
        const stages = {
          a: { contract: { objective: "x", agent, acceptance: { file: "done" } }, artifacts: "out/**" },
        };
        const { runId } = await post("runs.start", { contract: JSON.stringify({ workflow: "w", stages }) });
        const { until } = await import("../../../support/site");
        return (await until(async () => (await get("runs.get", { runId })).verdict)) === "verified";
      }),
    ),
  ),
  row(
    "The reason that a stage gives",
    "workflow/end#MAX_REASON_BYTES",
    "bytes",
    "Cut",
    slow(async (n) => {
      const { failRound } = await import("@/server/workflow/end");
      const { createdWorkflow } = await import("@/server/workflow/testing/simulate");
      const run = createdWorkflow(JSON.stringify({ workflow: "w", stages: { a: STAGE } }));
      return JSON.stringify(failRound(run, { stage: "a", round: 1 }, x(n))).includes(x(n));
    }),
  ),
]);
