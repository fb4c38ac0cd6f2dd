import { z } from "zod";
import { projectOf } from "@/server/auth/projects";
import { readBoard } from "@/server/automation/board/board";
import { DEFAULT_CARDS, MAX_CARDS, STARTERS } from "@/server/run/board";
import { id } from "../inputs";
import { procedure, router } from "../trpc";
import { workflowName } from "./workflows";

export const boardRouter = router({
  get: procedure
    .meta({
      needs: "viewer",
      reach: "project",
      summary: "Gives the work in columns, by phase or by a workflow's stage.",
    })
    .input(
      z
        .object({
          project: id.trim().optional().describe("Default: every project, or with a workflow, the default project."),
          workflow: workflowName.optional(),
          startedBy: z.enum(STARTERS).optional(),
          cards: z.int().min(1).max(MAX_CARDS).default(DEFAULT_CARDS).describe("The most in one column."),
        })
        .prefault({}),
    )
    .query(async ({ ctx: { journal, caller }, input: { project, ...wanted } }) => {
      const isOfOne = project !== undefined || wanted.workflow !== undefined;
      const projectId = isOfOne ? await projectOf(journal.database, caller, project) : caller.projectId;
      return readBoard(journal.database, { ...wanted, organisationId: caller.organisationId, projectId });
    }),
});
