import { isDeepStrictEqual } from "node:util";
import { messageOf } from "@/server/base/errors";
import { outlastOutage } from "@/server/database/outlast";
import type { Journal } from "@/server/journal/journal";
import type { Recorder } from "@/server/journal/lease";
import { log } from "@/server/machine/log";
import type { Settings } from "@/server/machine/settings";
import { NO_KNOWLEDGE, type ListedDocument, type Survey } from "@/server/run/knowledge";
import type { SnapshotStore } from "@/server/workspace/store";
import { currentDocuments } from "./documents";
import type { Library } from "./library";
import { mapText } from "./map/map";
import { repositoryAt, sightOf } from "./sight";
import { withHarnessSkills } from "./skills/harness-skills";
import { projectSkills, type SkillSummary } from "./skills/project-skills";
import { fewWarnings, surveyTree } from "./survey";

/** A run that learns about its project. */
export interface Learner {
  settings: Settings;
  journal: Journal;
  recorder: Recorder;
  store: SnapshotStore;
}

/** Journals what the next attempt's brief gets, so that the prompt stays a function of the journal. */
export async function briefOnProject(learner: Learner): Promise<void> {
  const { recorder } = learner;
  const [ofBase, skills, documents] = await Promise.all([
    surveyBase(learner),
    outlastOutage(() => projectSkills(libraryOf(learner))),
    documentsNow(learner),
  ]);
  const survey = withHarnessSkills(withProjectSkills(ofBase, skills), recorder.run.harnessVersion);
  if (!isDeepStrictEqual(survey, recorder.run.knowledge.survey)) recorder.record({ type: "project.surveyed", survey });
  recordDocuments(recorder, documents);
}

export function libraryOf({ journal, recorder }: Pick<Learner, "journal" | "recorder">): Library {
  return { database: journal.database, projectId: recorder.run.projectId };
}

export function documentsNow({ journal, recorder }: Learner): Promise<ListedDocument[]> {
  return outlastOutage(() => currentDocuments(journal.database, recorder.run.projectId));
}

export function recordDocuments(recorder: Recorder, documents: ListedDocument[]): void {
  // By what no redaction touches.
  const stamps = (list: ListedDocument[]): string => list.map(({ version, savedAt }) => `${version} ${savedAt}`).join();
  if (stamps(documents) !== stamps(recorder.run.knowledge.documents)) {
    recorder.record({ type: "documents.listed", documents });
  }
}

/** The project's own skill wins, because whoever can push a branch can write the repository's. */
export function withProjectSkills<Found extends Pick<Survey, "skills" | "warnings">>(
  found: Found,
  own: SkillSummary[],
): Found {
  const shadowed = found.skills.filter(({ name }) => own.some((skill) => skill.name === name));
  const skills = [
    ...own.map(({ name, description, version }) => ({ name, description, version })),
    ...found.skills.filter((skill) => !shadowed.includes(skill)),
  ];
  const warnings = shadowed.map(
    ({ name, folder }) => `The project's skill ${name} is used in place of the one in ${folder}.`,
  );
  return { ...found, skills, warnings: [...found.warnings, ...warnings] };
}

/** Of the base, so that an agent cannot write its own instructions. */
async function surveyBase({ settings, recorder: { run }, store }: Learner): Promise<Survey> {
  if (run.base.kind === "empty") return NO_KNOWLEDGE.survey;
  const { tree } = run.base;
  try {
    const { map, ...rest } = await surveyTree(settings, {
      projectId: run.projectId,
      tree,
      maySee: sightOf(run),
      read: async (maySee, use) => use(await repositoryAt(store, tree, maySee)),
    });
    return { ...rest, files: map.files, map: mapText(map) };
  } catch (error) {
    log.warn({ err: error, runId: run.runId }, "Could not survey the workspace.");
    const warning = `The agent has no map, instruction files or repository skills, because they could not be read: ${messageOf(error)}`;
    return { ...NO_KNOWLEDGE.survey, warnings: fewWarnings([warning]) };
  }
}
