import { curate } from "@/server/harness/curate";
import { bulletLine } from "@/server/harness/playbook";
import { finish } from "../../support/scripts";
import { taking } from "../clock";
import { input } from "../probes";
import { counting, inside, many, page, quick, refused, row, seenBy, served, slow, within, x } from "../row";
import { copyRow, failedTrials, finishedRun, newProject } from "../seeds";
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
      inside(async (n, world) => {
        const { whyNot } = await import("@/server/learning/playbook/reflect");
        const why = whyNot(await finishedRun(world), n - 1);
        return { ok: !why, why };
      }),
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
    refused(
      "Lessons with checks that are in force in a project",
      "run/lessons#MAX_CHECK_LESSONS",
      "",
      inside(async (n, world) => {
        const { requireRoom } = await import("@/server/learning/ladder/prepare");
        const { prisma } = world.journal.database;
        const project = await newProject(world, `lessons ${n}`);
        const checks = { checks: [], declared: [] };
        const lesson = {
          ...project,
          title: "a",
          step: "check",
          text: "a",
          change: JSON.stringify(checks),
          before: "{}",
          adoptedBy: "{}",
        };
        await prisma.lesson.createMany({
          data: many(n - 1, (each) => ({ ...lesson, id: `l${n}_${each}`, patternKey: `p${each}` })),
        });
        await requireRoom(prisma, project.projectId, "last", checks);
      }),
    ),
    row(
      'A project\'s runs that "after" is read from',
      "run/lessons#RUNS_AFTER",
      "",
      "The latest are read",
      inside(async (n, world) => {
        const { pastRuns } = await import("@/server/learning/ladder/past-runs");
        const { projectId } = await newProject(world, `after ${n}`);
        await copyRow(world, "runs", (await finishedRun(world)).runId, n, `'{"project_id": "${projectId}"}'::jsonb`);
        const { length } = await pastRuns({ journal: world.journal, projectId });
        await world.pool.query("DELETE FROM runs WHERE project_id = $1", [projectId]);
        return { ok: length === n, length };
      }),
    ),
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
    row(
      "The time for its reply",
      "learning/loop/propose#REPLY_MS",
      "ms",
      "There is no proposal",
      inside(async (n, world) => {
        const { until } = await import("../../support/site");
        const contract = (name) => `objective: Make ${name}\nbudget: { attempts: 1 }\nacceptance: { file: ${name} }`;
        const suite = `late-${n}`;
        for (const name of "abcdefg")
          await saveCase(world, {
            suite,
            name,
            contract: contract(name),
            split: name === "a" ? "held_in" : "held_out",
          });
        const models = { model: world.model([finish]), proposer: world.model([{ text: "In time.", delay_ms: 200 }]) };
        const { reply, reason } = await taking(n, /at ask\d* /, async () => {
          const { id } = await world.post("improvements.start", {
            suite,
            ...models,
            rounds: 1,
            proposals: 1,
            trials: 1,
          });
          return until(() =>
            world.journal.database.prisma.proposal.findFirst({ where: { improvementId: id, status: "refused" } }),
          );
        });
        return { ok: reply === "In time.", reason };
      }),
    ),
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
      "Skills of a proposer, with Belay's own",
      "run/improvements#MAX_PROPOSER_SKILLS",
      "",
      inside(
        counting(
          async (n, world) => {
            await world.shared("skilled", () => saveCase(world, { suite: "skilled" }));
            await world.post("improvements.saveSkill", { suite: "skilled", name: `s${n}`, text: "a" });
          },
          async () => 1,
        ),
      ),
    ),
    refused(
      "One such skill",
      "run/improvements#MAX_PROPOSER_SKILL_CHARACTERS",
      "characters",
      input("improvements.saveSkill", (n) => ({ text: x(n) })),
    ),
    row(
      "Failed trials that a round diagnoses",
      "learning/loop/mine#MAX_MINED",
      "",
      "The latest are taken",
      inside(async (n, world) => {
        const { mine } = await import("@/server/learning/loop/mine");
        const [trial] = await failedTrials(world);
        return (
          (
            await mine(
              world.journal,
              many(n, () => trial),
            )
          )[0].trials === n
        );
      }),
    ),
    row(
      "Weaknesses in a round",
      "learning/loop/mine#MAX_WEAKNESSES",
      "",
      "The rest are left out",
      inside(async (n, world) => {
        const { mine } = await import("@/server/learning/loop/mine");
        const { length } = await mine(world.journal, (await failedTrials(world)).slice(0, n));
        return { ok: length === n, length };
      }),
    ),
    row(
      "Earlier proposals that are remembered",
      "learning/loop/history#MAX_REMEMBERED",
      "",
      "The latest are kept",
      inside(async (n, world) => {
        const { earlierProposals } = await import("@/server/learning/loop/history");
        const { database } = world.journal;
        const project = await newProject(world, `proposals ${n}`);
        const row = await database.prisma.improvement.create({
          data: { ...project, id: `loop${n}`, suite: "a", baseline: 1, terms: "{}", finishedAt: new Date() },
        });
        const proposal = { ...project, improvementId: row.id, round: 1, status: "rejected" };
        await database.prisma.proposal.createMany({
          data: many(n, (place) => ({ ...proposal, id: `p${n}_${place}`, place })),
        });
        return (await earlierProposals(database, row)).length === n;
      }),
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
