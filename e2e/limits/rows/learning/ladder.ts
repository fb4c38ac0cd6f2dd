import { input } from "../../probes";
import { inside, many, page, refused, row, slow, x } from "../../row";
import { copyRow, finishedRun, newProject } from "../../seeds";

const lessonChecks = (items) =>
  slow(async (n) =>
    (await import("@/server/learning/ladder/read-checks")).readChecks(JSON.stringify({ acceptance: items(n) })),
  );

export const LADDER_ROWS = page("ladder", "The ladder", [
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
]);
