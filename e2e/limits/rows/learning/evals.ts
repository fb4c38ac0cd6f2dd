import { finish } from "../../../support/scripts";
import { input } from "../../probes";
import { counting, many, page, refused, row, seenBy, served, within, x } from "../../row";
import { inFolder } from "../../scratch";
import { saveCase } from "./common";

/** These are checked before the suite is looked for. */
const started = (fields) =>
  served((n, { post }) =>
    post("evals.start", { suite: "absent", ...fields(n) }).catch(
      (error) => /no suite/.test(error.message) || Promise.reject(error),
    ),
  );

export const EVALS_ROWS = page("evals", "Evals", [
  refused(
    "Cases of a suite",
    "run/evals#MAX_CASES",
    "",
    served(counting((n, world) => saveCase(world, { suite: "full", name: `c${n}` }))),
  ),
  refused(
    "A suite's or a case's name, on one line",
    "run/evals#MAX_NAME_CHARACTERS",
    "characters",
    served((n, world) => saveCase(world, { name: x(n) })),
  ),
  refused(
    "A reference solution",
    "run/evals#MAX_REFERENCE_BYTES",
    "bytes",
    served((n, world) => saveCase(world, { reference: x(n) })),
  ),
  refused(
    "Variants of an eval",
    "run/evals#MAX_VARIANTS",
    "",
    started((n) => ({ variants: many(n, (each) => ({ label: `v${each}` })) })),
  ),
  refused(
    "Trials of a case",
    "run/evals#MAX_TRIALS_PER_CASE",
    "",
    started((trials) => ({ trials })),
  ),
  refused(
    "Trials at once",
    "run/evals#MAX_EVAL_CONCURRENCY",
    "",
    started((concurrency) => ({ concurrency })),
  ),
  refused(
    "Trials of an eval",
    "run/evals#MAX_TRIALS",
    "",
    within(
      0.01,
      served(async (n, world) => {
        const fill = await world.shared("trials", () =>
          counting((each) => saveCase(world, { suite: "trials", name: `c${each}` })),
        );
        await fill(n / 100);
        const { id } = await world.post("evals.start", {
          suite: "trials",
          trials: 100,
          concurrency: 1,
          variants: [{ model: world.model([finish]) }],
        });
        return world.post("evals.cancel", { id });
      }),
    ),
  ),
  refused(
    "A file of SWE-bench instances",
    "../cli/verbs/import-suite#MAX_INSTANCES_BYTES",
    "bytes",
    served((n, { site }) =>
      inFolder({ "a.jsonl": Buffer.alloc(n, " ") }, async (folder) => {
        const { stderr } = await site.belay("evals", "import", `${folder}/a.jsonl`, `${folder}/out`);
        return { ok: !/larger|over/.test(stderr), stderr };
      }),
    ),
  ),
  refused(
    "The cap of an eval or of a loop",
    1_000_000,
    "USD",
    input("evals.start", (maxUsd) => ({ maxUsd })),
  ),
  row(
    "Runs of one trial, when the infrastructure fails",
    "learning/evals/settle#MAX_RUNS_PER_TRIAL",
    "",
    "The trial counts for neither side",
    seenBy("e2e/evals.test.ts", "gives up at the third"),
  ),
]);
