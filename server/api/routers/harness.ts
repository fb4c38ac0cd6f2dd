import { z } from "zod";
import { harnessSheet } from "@/server/metrics/harness/sheet";
import { storableText } from "../inputs";
import { projectProcedure, router } from "../trpc";
import { harnessVersionProcedures } from "./harness-versions";

export const harnessRouter = router({
  sheet: projectProcedure
    .meta({
      needs: "viewer",
      summary: "Shows what a project or one contract has configured and used, with its maturity level.",
    })
    .input(z.object({ contract: storableText.trim().min(1, "must not be empty").max(400).optional() }).prefault({}))
    .query(({ ctx: { journal, caller, projectId }, input }) =>
      harnessSheet(journal, { organisationId: caller.organisationId, projectId, contract: input.contract }),
    ),

  ...harnessVersionProcedures,
});
