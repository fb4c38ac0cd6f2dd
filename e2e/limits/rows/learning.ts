import { curate } from "@/server/harness/curate";
import { counting, many, NEEDS_A_STORY, page, quick, refused, row, served, TOO_HEAVY, x } from "../row";

// Evals, and what is learnt from runs.

const saveCase = ({ post }, fields) =>
  post("cases.save", { suite: "limits", name: "a", contract: "objective: x\nacceptance: { file: a }", ...fields });

/** These are checked before the suite is looked for. */
const started = (fields) =>
  served((n, { post }) =>
    post("evals.start", { suite: "absent", ...fields(n) }).catch(
      (error) => /no suite/.test(error.message) || Promise.reject(error),
    ),
  );

export const LEARNING = [
  ...page("evals", "Evals", [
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
    refused("Trials of an eval", "run/evals#MAX_TRIALS", "", TOO_HEAVY),
    refused("A file of SWE-bench instances", "../cli/verbs/import-suite#MAX_INSTANCES_BYTES", "bytes", TOO_HEAVY),
  ]),
  ...page("playbook", "Playbook", [
    row(
      "Bullets of a playbook",
      "harness/curate#MAX_BULLETS",
      "",
      "The least helpful go",
      quick(
        (n) =>
          curate(
            { lines: [] },
            many(n, (each) => ({ op: "add", id: `b${each}`, text: `Use port ${each}.` })),
          ).pruned.length === 0,
      ),
    ),
  ]),
];
