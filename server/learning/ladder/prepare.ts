import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import type { Prisma } from "@/server/database/generated/client";
import { plainPath } from "@/server/harness/components";
import { problemLine } from "@/server/harness/files";
import type { FileEdit } from "@/server/harness/validate";
import { harnessFiles, resolveHarness } from "@/server/journal/harness";
import { currentPolicy } from "@/server/journal/policies";
import { parseSkill, SKILL_FILE } from "@/server/project/skill";
import { checkNamesOf, MAX_CHECK_LESSONS, type AdoptedChecks, type Step } from "@/server/run/lessons";
import { admit } from "@/server/secrets/admit";
import type { Acting, InProject } from "../evals/terms";
import { checkHarness } from "../harness/save";
import { readPast } from "../past-calls";
import { replay, withLayer, type Replay } from "../replay";
import { tagOf } from "./drafts";
import type { Change } from "./lessons";
import { readChecks } from "./read-checks";
import { withRules, type Tightened } from "./read-rules";

const REPLAYED_RUNS = 100;

export interface Adopting {
  patternKey: string;
  step: Step;
  /** As a person has written or confirmed it. No draft is ever adopted unseen. */
  text: string;
}

export type Prepared =
  | { kind: "harness"; parent: number; path: string; edits: FileEdit[] }
  | ({ kind: "checks" } & AdoptedChecks)
  | ({ kind: "policy"; basedOn: number; replay: Replay } & Tightened);

/** All that an adoption would change, or a refusal. It stores nothing. */
export async function prepare(acting: Acting, adopting: Adopting): Promise<Prepared> {
  const { settings, journal, organisationId, projectId, author } = acting;
  const project = { database: journal.database, projectId };
  const { refuseSecretsIn } = await admit({ settings, ...project }, { author });
  // As text before it is parsed, since a problem quotes it, and then as data, since YAML has escapes.
  refuseSecretsIn("The lesson", adopting.text);

  if (adopting.step === "check") {
    const checks = readChecks(adopting.text);
    refuseSecretsIn("The lesson", checks);
    await requireContracts(project, checks.contracts ?? []);
    await requireRoom(journal.database.prisma, projectId, adopting.patternKey, checks);
    return { kind: "checks", ...checks };
  }
  if (adopting.step === "policy") {
    const saved = await currentPolicy(journal, { level: "project", id: projectId });
    const tightened = withRules(saved, adopting.text);
    refuseSecretsIn("The lesson", tightened.policy);
    const layer = { level: saved.level, version: saved.version + 1, ...tightened.policy };
    const past = await readPast(acting, { organisationId, projectId }, REPLAYED_RUNS);
    const replayed = await replay(past, ({ run }) => withLayer(run, layer));
    return { kind: "policy", basedOn: saved.version, replay: replayed, ...tightened };
  }
  const parent = await resolveHarness(project);
  const path = pathOf(adopting);
  const edits = await editsFor(project, parent, path, adopting);
  const checked = await checkHarness({ settings, ...project }, { parent, edits });
  if (!checked.ok) throw new BelayError("bad_input", checked.problems.map(problemLine).join("\n"));
  return { kind: "harness", parent, path, edits };
}

function pathOf({ patternKey, step, text }: Adopting): string {
  if (step !== "template") return `memory/${step}-${tagOf(patternKey)}.md`;
  const parsed = parseSkill(text);
  if (!parsed.ok) throw new BelayError("bad_input", `A template is a skill, and this ${parsed.problem}.`);
  return `skills/${parsed.skill.name}/${SKILL_FILE}`;
}

/** Adopting a step again replaces that step's file, and never another's. */
async function editsFor(
  project: InProject,
  parent: number,
  path: string,
  { patternKey, step, text }: Adopting,
): Promise<FileEdit[]> {
  const { database, projectId } = project;
  const earlier = await database.prisma.lesson.findFirst({
    where: { projectId, patternKey, step },
    orderBy: { number: "desc" },
  });
  const own = earlier && (JSON.parse(earlier.change) as Extract<Change, { kind: "harness" }>).path;
  const present = await harnessFiles(project, parent, (each) => each === own || plainPath(each) === plainPath(path));
  const other = present.find((file) => file.path !== own);
  if (other) {
    const fix = step === "template" ? 'Give the skill another "name".' : "Remove that file first.";
    throw new BelayError("conflict", `The harness has ${other.path} already. ${fix}`);
  }
  const removals = present.filter((file) => file.path !== path).map((file) => ({ path: file.path }));
  return [{ path, bytes: Buffer.from(text) }, ...removals];
}

/** A misspelt name would match no run, and nothing would say so. */
async function requireContracts({ database, projectId }: InProject, names: string[]): Promise<void> {
  const { contractVersion, run } = database.prisma;
  const [contracts, workflows] = await Promise.all([
    contractVersion.groupBy({ by: "name", where: { projectId, name: { in: names } } }),
    run.groupBy({ by: "workflow", where: { projectId, workflow: { in: names } } }),
  ]);
  const known = [...contracts.map(({ name }) => name), ...workflows.map(({ workflow }) => workflow)];
  const unknown = names.find((name) => !known.includes(name));
  if (unknown === undefined) return;
  const fix = '"belay contracts list" shows its contracts, and "belay runs" the workflows that have run.';
  throw new BelayError(
    "bad_input",
    `This project has no contract or workflow named "${oneLine(unknown, 100)}". ${fix}`,
  );
}

export async function requireRoom(
  prisma: Prisma.TransactionClient,
  projectId: string,
  patternKey: string,
  checks: AdoptedChecks,
): Promise<void> {
  const others = await prisma.lesson.findMany({
    where: { projectId, step: "check", withdrawnAt: null, patternKey: { not: patternKey } },
    select: { change: true },
  });
  if (others.length >= MAX_CHECK_LESSONS) {
    throw new BelayError("conflict", `A project has ${MAX_CHECK_LESSONS} adopted checks at most. Withdraw one.`);
  }
  const taken = others.flatMap(({ change }) => checkNamesOf(JSON.parse(change) as AdoptedChecks));
  const clash = checkNamesOf(checks).find((name) => taken.includes(name));
  if (clash) throw new BelayError("conflict", `Another lesson has the check "${clash}". Give this one another "name".`);
}
