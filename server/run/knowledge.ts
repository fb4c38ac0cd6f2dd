import { z } from "zod";
import { event } from "./event";

// What a run has been told about its project: the map, instruction files, documents and skills.

const instructionFileSchema = z.object({ path: z.string(), text: z.string() });
export type InstructionFile = z.infer<typeof instructionFileSchema>;

const listedSkillSchema = z.object({
  name: z.string(),
  description: z.string(),
  /** A skill of the repository has its folder, and one of the project its version. */
  folder: z.string().optional(),
  version: z.number().optional(),
  /** One of the harness has the number of that. */
  harness: z.number().optional(),
});
export type ListedSkill = z.infer<typeof listedSkillSchema>;

const listedDocumentSchema = z.object({
  name: z.string(),
  title: z.string(),
  ownedBy: z.string(),
  version: z.number(),
  savedAt: z.string(),
});
export type ListedDocument = z.infer<typeof listedDocumentSchema>;

const surveySchema = z.object({
  files: z.number(),
  map: z.string(),
  /** Those of the root, with what they import. */
  instructions: z.array(instructionFileSchema),
  /** The other folders that have instruction files. */
  folders: z.array(z.string()),
  skills: z.array(listedSkillSchema),
  warnings: z.array(z.string()),
});
export type Survey = z.infer<typeof surveySchema>;

const usedSkillSchema = z.object({ skill: listedSkillSchema.omit({ description: true }), text: z.string() });
export type UsedSkill = z.infer<typeof usedSkillSchema>;

export const knowledgeEvents = [
  /** At the start of an attempt, when it is not what the journal last said. */
  event("project.surveyed", { survey: surveySchema }),
  /** A call has touched these folders for the first time. */
  event("instructions.loaded", {
    folders: z.array(z.string()),
    files: z.array(instructionFileSchema),
    warnings: z.array(z.string()),
  }),
  /** The project's current documents, whenever they are not what the journal last said. */
  event("documents.listed", { documents: z.array(listedDocumentSchema) }),
  event("skill.used", usedSkillSchema.shape),
] as const;

export type KnowledgeEvent = z.infer<(typeof knowledgeEvents)[number]>;

export interface Knowledge {
  survey: Survey;
  touched: string[];
  /** The instruction files of the touched folders, oldest first. */
  nested: InstructionFile[];
  documents: ListedDocument[];
  /** Once it has had one, a run keeps its tool and hears of changes. */
  hasHadDocuments: boolean;
  /** Oldest first, each once. */
  used: UsedSkill[];
}

export const NO_KNOWLEDGE: Knowledge = {
  survey: { files: 0, map: "", instructions: [], folders: [], skills: [], warnings: [] },
  touched: [],
  nested: [],
  documents: [],
  hasHadDocuments: false,
  used: [],
};

export function knowledgeAfter(known: Knowledge, event: KnowledgeEvent): Knowledge {
  switch (event.type) {
    case "project.surveyed": {
      const { survey } = event;
      const isListed = ({ skill }: UsedSkill): boolean =>
        survey.skills.some(({ name, version }) => name === skill.name && version === skill.version);
      return { ...known, survey, used: known.used.filter(isListed) };
    }
    case "instructions.loaded":
      return { ...known, touched: [...known.touched, ...event.folders], nested: [...known.nested, ...event.files] };
    case "documents.listed":
      return { ...known, documents: event.documents, hasHadDocuments: true };
    case "skill.used": {
      const others = known.used.filter(({ skill }) => skill.name !== event.skill.name);
      return { ...known, used: [...others, { skill: event.skill, text: event.text }] };
    }
  }
}
