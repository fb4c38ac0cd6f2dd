import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import type { EvalCase, EvalSuite } from "@/server/database/generated/client";
import type { CaseKind } from "@/server/run/evals";
import type { Split } from "@/server/run/trial";
import { pinnedIn, type InProject } from "./terms";

const OBJECTIVE_CHARACTERS = 300;

export interface CaseView {
  id: string;
  name: string;
  kind: CaseKind;
  split: Split;
  objective: string;
  hasReference: boolean;
  fromRunId: string | null;
  savedAt: string;
}

export async function findSuite({ database, projectId }: InProject, name: string): Promise<EvalSuite> {
  const suite = await database.prisma.evalSuite.findFirst({ where: { projectId, name } });
  if (suite) return suite;
  throw new BelayError("not_found", `This project has no suite "${oneLine(name)}". "belay evals suites" lists them.`);
}

/** The cases that a suite has now, by name. A proposer is given only those of `held_in`. */
export function casesOf({ database }: InProject, suite: EvalSuite, split?: Split): Promise<EvalCase[]> {
  const where = { suiteId: suite.id, retiredAt: null, split };
  return database.prisma.evalCase.findMany({ where, orderBy: { name: "asc" } });
}

export function caseView(row: EvalCase): CaseView {
  const { objective, reference } = pinnedIn(row);
  return {
    id: row.id,
    name: row.name,
    kind: row.kind as CaseKind,
    split: row.split as Split,
    objective: oneLine(objective, OBJECTIVE_CHARACTERS),
    hasReference: reference !== undefined,
    fromRunId: row.fromRunId,
    savedAt: row.createdAt.toISOString(),
  };
}
