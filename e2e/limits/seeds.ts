import { shell, write } from "../support/scripts";

// What the probes of `inside` start from, where making it the usual way would take hundreds of runs.

/** A new project, as the columns that name it. */
export async function newProject({ post, journal }, name) {
  await post("projects.create", { name });
  const { id, organisationId } = await journal.database.prisma.project.findFirstOrThrow({ where: { name } });
  return { projectId: id, organisationId };
}

export async function stateOf({ journal }, { runId }) {
  const { readOnFrom } = await import("@/server/journal/read");
  return readOnFrom(journal, runId, undefined);
}

/** The state of a run that wrote one file. */
export const finishedRun = (world) =>
  world.shared("state", async () => stateOf(world, await world.run([write("a", "a")], { acceptance: { file: "a" } })));

/** Copies a row `count` times. `changes` is a JSON object in SQL, which may use `n`. */
export const copyRow = ({ pool }, table, id, count, changes) =>
  pool.query(
    `INSERT INTO ${table} SELECT copy.* FROM ${table} AS original, generate_series(1, $2) AS n,
      jsonb_populate_record(original, ${changes} || jsonb_build_object('id', $1 || '_' || $2 || '_' || n,
        'number', nextval(pg_get_serial_sequence('${table}', 'number')))) AS copy
      WHERE original.id = $1`,
    [id, count],
  );

export const connection = (project, name) => ({
  ...project,
  id: `${project.projectId}_${name}`,
  name,
  kind: "gitea",
  url: "https://forge.example",
  repository: `a/${name}`,
  sealed: "",
  login: "a",
  defaultBranch: "main",
  targets: "[]",
  merge: false,
  createdBy: "{}",
});

/** Held-in trials that failed, each at a check of its own. */
export const failedTrials = (world) =>
  world.shared("failed trials", async () => {
    const { until } = await import("../support/site");
    for (const name of "abcdefg") {
      const acceptance = { name, run: `echo ${name} is missing; false` };
      const contract = JSON.stringify({ objective: "x", budget: { attempts: 1 }, acceptance });
      await world.post("cases.save", { suite: "failing", name, contract, split: "held_in" });
    }
    const variants = [{ model: world.model([write("a", "a"), shell("ls"), { text: "Done." }]) }];
    const { id } = await world.post("evals.start", { suite: "failing", trials: 1, variants });
    return until(async () => {
      const trials = await world.journal.database.prisma.evalTrial.findMany({ where: { evalId: id } });
      return (
        trials.every(({ state }) => state === "failed") &&
        trials.map(({ state, runId }) => ({ state, runId, case: runId }))
      );
    }, "the trials to fail");
  });
