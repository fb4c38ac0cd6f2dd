import type { Journal } from "@/server/journal/journal";
import { catchUp, type Backlog } from "../intake";
import { readEvidence } from "./evidence";
import { maturityOf, type Maturity } from "./maturity";
import { sectionsOf, type SheetSection } from "./sections";

export interface HarnessSheet {
  project: { id: string; name: string };
  /** Null on the sheet of the whole project. */
  contract: string | null;
  /** The versions that count as configured. */
  contracts: { name: string; version: number }[];
  /** How many of the latest finished runs count as used. */
  runs: number;
  maturity: Maturity;
  sections: SheetSection[];
  backlog: Backlog;
}

export async function harnessSheet(
  journal: Journal,
  { organisationId, projectId, contract }: { organisationId: string; projectId: string; contract?: string | undefined },
): Promise<HarnessSheet> {
  const backlog = await catchUp(journal, organisationId);
  const evidence = await readEvidence(journal, projectId, contract);
  return {
    project: { id: projectId, name: evidence.project.name },
    contract: contract ?? null,
    contracts: evidence.contracts.map(({ name, version }) => ({ name, version })),
    runs: evidence.runs.length,
    maturity: maturityOf(evidence),
    sections: sectionsOf(evidence),
    backlog,
  };
}
