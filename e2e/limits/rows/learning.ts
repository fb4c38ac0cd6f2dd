import { curate } from "@/server/harness/curate";
import { bulletLine } from "@/server/harness/playbook";
import { finish } from "../../support/scripts";
import { input } from "../probes";
import {
  counting,
  many,
  NEEDS_A_STORY,
  page,
  quick,
  refused,
  row,
  seenBy,
  served,
  slow,
  TAKES_THAT_LONG,
  TOO_HEAVY,
  within,
  x,
} from "../row";
import { inFolder } from "../scratch";

// Evals, and what is learnt from runs.

const REJECTED = "The proposal is rejected";

const saveCase = ({ post }, fields) =>
  post("cases.save", { suite: "limits", name: "a", contract: "objective: x\nacceptance: { file: a }", ...fields });

/** These are checked before the suite is looked for. */
const started = (fields) =>
  served((n, { post }) =>
    post("evals.start", { suite: "absent", ...fields(n) }).catch(
      (error) => /no suite/.test(error.message) || Promise.reject(error),
    ),
  );

const loop = (field) => input("improvements.start", (n) => ({ [field]: n }));
const proposed = (edits) =>
  slow(async (n) => {
    const { guard } = await import("@/server/learning/loop/guard");
    const bounds = { files: [], heldIn: [], heldOut: { areIn: () => false }, examples: [], tried: [] };
    const { ground, reason } = guard(JSON.stringify({ title: "a", ...edits(n) }), bounds);
    return { ok: ground !== "too_large", reason };
  });
const edit = (text) => ({ path: "system-prompt.md", text });

const correction = (make) => input("diagnoses.correct", make);
const lessonChecks = (items) =>
  slow(async (n) =>
    (await import("@/server/learning/ladder/read-checks")).readChecks(JSON.stringify({ acceptance: items(n) })),
  );

const reflected = (add) =>
  slow(async (n) => {
    const { reflectOn } = await import("@/server/learning/playbook/reflector");
    const scripted = {
      ask: async () => ({ parts: [{ type: "call", id: "a", name: "propose_edits", args: { add: add(n) } }] }),
    };
    return Array.isArray(await reflectOn({ runId: "run_a", account: "a", bullets: [], had: [] }, scripted));
  });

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
    row(
      "Their text together",
      "harness/curate#MAX_CHARACTERS",
      "characters",
      "The least helpful go",
      quick((n) => {
        const bullet = { id: "a", helpful: 0, harmful: 0, text: "" };
        return (
          curate({ lines: [] }, [{ op: "add", id: "a", text: x(n - bulletLine(bullet).length) }]).pruned.length === 0
        );
      }),
    ),
    refused(
      "A bullet that a reflection writes",
      "learning/playbook/reflector#MAX_BULLET_CHARACTERS",
      "characters",
      reflected((n) => [x(n)]),
    ),
    refused(
      "Bullets that one reflection adds or revises",
      "learning/playbook/reflector#MAX_WRITTEN",
      "",
      reflected(many),
    ),
    row(
      "Edits that wait to be saved",
      "learning/playbook/reflect#MAX_WAITING_EDITS",
      "",
      "No more runs are reflected on",
      TOO_HEAVY,
    ),
    refused(
      "The cap of one reflection",
      "api/routers/playbook#MAX_USD",
      "USD",
      input("playbook.setReflector", (usd) => ({ usd })),
    ),
  ]),
  ...page("diagnosis", "Diagnosis", [
    refused(
      "A summary, a reason or a citation",
      "learning/diagnosis/diagnose#SENTENCE_CHARACTERS",
      "characters",
      correction((n) => ({ reason: x(n) })),
    ),
    refused(
      "A signature",
      "learning/diagnosis/signature#SIGNATURE_CHARACTERS",
      "characters",
      correction((n) => ({ signature: x(n) })),
    ),
    row(
      "Citations of one diagnosis",
      "learning/diagnosis/diagnose#MAX_CITATIONS",
      "",
      "Refused. Rules keep the first and the last ones.",
      correction((n) => ({ events: many(n, (each) => each + 1) })),
    ),
    row(
      "Subjects of one diagnosis",
      "learning/diagnosis/diagnose#MAX_SUBJECTS",
      "",
      "The rest are left out",
      slow(async (n) => {
        const { diagnosisOf } = await import("@/server/learning/diagnosis/diagnose");
        const subjects = many(n, (each) => ({ kind: "path", name: `f${each}` }));
        return diagnosisOf({ signature: "a", summary: "a", citations: [], subjects }).subjects.length === n;
      }),
    ),
    refused(
      "`days`, in UTC",
      "api/routers/diagnoses#MAX_DAYS",
      "",
      input("patterns.list", (days) => ({ days })),
    ),
    refused(
      "The cap of one label",
      "api/routers/diagnoses#MAX_USD",
      "USD",
      input("diagnoses.setLabeller", (usd) => ({ usd })),
    ),
    refused(
      "A labeller's replay file",
      "run/diagnosis#MAX_LABELLER_SCRIPT",
      "characters",
      input("diagnoses.setLabeller", (n) => ({ script: x(n) })),
    ),
  ]),
  ...page("ladder", "The ladder", [
    refused(
      "A lesson's text",
      "run/lessons#MAX_LESSON_CHARACTERS",
      "characters",
      input("lessons.adopt", (n) => ({ text: x(n) })),
    ),
    refused(
      "Checks in a lesson",
      "learning/ladder/read-checks#MAX_CHECKS",
      "",
      lessonChecks((n) => many(n, (each) => ({ file: `f${each}` }))),
    ),
    refused(
      "The name of such a check",
      "learning/ladder/read-checks#MAX_NAME_CHARACTERS",
      "characters",
      lessonChecks((n) => ({ name: x(n), file: "a" })),
    ),
    refused("Lessons with checks that are in force in a project", "run/lessons#MAX_CHECK_LESSONS", "", NEEDS_A_STORY),
    row('A project\'s runs that "after" is read from', "run/lessons#RUNS_AFTER", "", "The latest are read", TOO_HEAVY),
  ]),
  ...page("canary", "Canaries", [
    refused(
      "`share`, a whole percentage from 1",
      "run/canary#MAX_CANARY_SHARE",
      "",
      input("canaries.start", (share) => ({ share })),
    ),
    refused(
      "`runs`",
      "run/canary#MAX_CANARY_RUNS",
      "",
      input("canaries.start", (runs) => ({ runs })),
    ),
    refused(
      "The reason for a decision",
      "run/canary#MAX_DECISION_REASON_CHARACTERS",
      "characters",
      input("canaries.stop", (n) => ({ reason: x(n) })),
    ),
  ]),
  ...page("improving", "Improvement loop", [
    refused("Rounds of a loop", "run/improvements#MAX_ROUNDS", "", loop("rounds")),
    refused("Proposals in a round", "run/improvements#MAX_PROPOSALS", "", loop("proposals")),
    refused("Looks at the held-out cases", "run/improvements#MAX_LOOKS", "", loop("looks")),
    refused("`maxTrials`", 1_000_000, "", loop("maxTrials")),
    refused("The proposer's window", 10_000_000, "tokens", loop("proposerTokens")),
    row("The time for its reply", "learning/loop/propose#REPLY_MS", "ms", "There is no proposal", TAKES_THAT_LONG),
    row(
      "Its reply",
      "learning/loop/reply#MAX_REPLY_BYTES",
      "bytes",
      REJECTED,
      proposed((n) => ({ rationale: x(n - '{"title":"a","rationale":""}'.length) })),
    ),
    row(
      "Edits of a proposal",
      "run/improvements#MAX_PROPOSAL_EDITS",
      "",
      REJECTED,
      proposed((n) => ({ edits: many(n).map(edit) })),
    ),
    row(
      "Their text together",
      "run/improvements#MAX_PROPOSAL_CHARACTERS",
      "characters",
      REJECTED,
      proposed((n) => ({ edits: [edit(x(n))] })),
    ),
    refused(
      "Skills of a proposer",
      "run/improvements#MAX_PROPOSER_SKILLS",
      "",
      served(
        counting(async (n, world) => {
          await world.shared("skilled", () => saveCase(world, { suite: "skilled" }));
          await world.post("improvements.saveSkill", { suite: "skilled", name: `s${n}`, text: "a" });
        }),
      ),
    ),
    refused(
      "One such skill",
      "run/improvements#MAX_PROPOSER_SKILL_CHARACTERS",
      "characters",
      input("improvements.saveSkill", (n) => ({ text: x(n) })),
    ),
    row("Failed trials that a round diagnoses", "learning/loop/mine#MAX_MINED", "", "The latest are taken", TOO_HEAVY),
    row("Weaknesses in a round", "learning/loop/mine#MAX_WEAKNESSES", "", "The rest are left out", NEEDS_A_STORY),
    row(
      "Earlier proposals that are remembered",
      "learning/loop/history#MAX_REMEMBERED",
      "",
      "The latest are kept",
      TOO_HEAVY,
    ),
  ]),
  ...page("metrics", "Metrics", [
    refused(
      "Days, weeks or months of a trend",
      "metrics/periods#MAX_PERIODS",
      "",
      slow(async (n) =>
        (await import("@/server/metrics/periods")).periodsOf(
          { from: "1970-01-01", to: new Date((n - 1) * 86_400_000).toISOString().slice(0, 10) },
          "day",
        ),
      ),
    ),
    refused(
      "Groups of a split",
      "api/routers/metrics#MAX_GROUPS",
      "",
      input("metrics.report", (groups) => ({ groups })),
    ),
    refused(
      "The price of a minute of review",
      "metrics/price#MAX_REVIEW_MINUTE_USD",
      "USD",
      input("metrics.setReviewPrice", (usd) => ({ usd })),
    ),
  ]),
];
