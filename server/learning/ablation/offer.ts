import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { audited } from "@/server/database/audit";
import type { Ablation } from "@/server/database/generated/client";
import { resolveHarness } from "@/server/journal/harness";
import type { RunSummary } from "@/server/run/summary";
import type { InProject } from "../evals/terms";
import { versionSummary } from "../harness/history";
import { modelsMeasured } from "./read";

const LATEST_RUNS = 20;
const LATEST_ABLATIONS = 20;

/** What a component is worth depends on the model, and the project's runs use one that no ablation has measured. */
export interface AblationOffer {
  projectId: string;
  model: string;
  /** The current one. */
  version: number;
  /** The last ablation, and its suite. */
  after: string;
  suite: string;
  measured: string[];
}

export async function ablationOffer(project: InProject): Promise<AblationOffer | undefined> {
  const { database, projectId } = project;
  const { prisma } = database;
  const all = await prisma.ablation.findMany({
    where: { projectId },
    orderBy: { number: "desc" },
    take: LATEST_ABLATIONS,
  });
  if (all.length === 0) return undefined;
  const version = await resolveHarness(project);
  if ((await versionSummary(project, version)).components.length === 0) return undefined;
  const evals = await prisma.eval.findMany({
    where: { id: { in: all.map(({ id }) => id) } },
    select: { id: true, stop: true, createdAt: true, finishedAt: true, suite: { select: { name: true } } },
    orderBy: { number: "desc" },
  });
  const isOfCurrent = ({ id }: { id: string }): boolean => all.some((row) => row.id === id && row.version === version);
  if (evals.some((each) => !each.finishedAt && isOfCurrent(each))) return undefined;
  const done = evals.filter(({ finishedAt, stop }) => finishedAt && stop !== "cancelled");
  // All of the version's, or a project that uses two models would be offered each in turn for ever.
  const known = done.some(isOfCurrent) ? done.filter(isOfCurrent) : done;
  const [last] = known;
  if (!last) return undefined;

  const measured = await modelsMeasured(
    database,
    known.map(({ id }) => id),
  );
  const waived = all.flatMap(waivedIn);
  const model = (await modelsInUse(project, last.createdAt)).find((each) => ![...measured, ...waived].includes(each));
  return model ? { projectId, model, version, after: last.id, suite: last.suite.name, measured } : undefined;
}

/** Ends the offer for one model. */
export async function waiveOffer(project: InProject, model: string): Promise<void> {
  const offer = await ablationOffer(project);
  if (offer?.model !== model) throw new BelayError("conflict", `No ablation is offered for ${oneLine(model)}.`);
  await audited(project.database, { target: offer.after, model }, async (tx) => {
    await tx.$executeRaw`
      UPDATE ablations SET waived_models = (waived_models::jsonb || to_jsonb(${model}::text))::text WHERE id = ${offer.after}`;
  });
}

function waivedIn({ waivedModels }: Ablation): string[] {
  return JSON.parse(waivedModels) as string[];
}

/** That of the newest run, and those of the others since then. A replay is no model, and reads no harness. */
async function modelsInUse({ database, projectId }: InProject, since: Date): Promise<string[]> {
  const runs = await database.prisma.run.findMany({
    where: { projectId, evalId: null },
    select: { summary: true, createdAt: true },
    orderBy: { number: "desc" },
    take: LATEST_RUNS,
  });
  return runs
    .flatMap(({ summary, createdAt }) => {
      const { model, scripted, parent, bestOf } = JSON.parse(summary) as RunSummary;
      return model === null || scripted || bestOf || (parent && parent.role !== "stage") ? [] : { model, createdAt };
    })
    .filter(({ createdAt }, place) => place === 0 || createdAt > since)
    .map(({ model }) => model);
}
