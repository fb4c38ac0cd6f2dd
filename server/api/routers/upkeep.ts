import { z } from "zod";
import { installUpkeep } from "@/server/automation/upkeep/install";
import { UPKEEP_NAMES } from "@/server/project/upkeep";
import { storableText } from "../inputs";
import { projectProcedure, router } from "../trpc";
import { triggerStoreOf } from "./triggers";

const line = storableText.trim().min(1, "must not be empty").max(4096);

export const upkeepRouter = router({
  /** It runs the repository's set-up and checks once. Closing the request ends that. */
  install: projectProcedure
    .meta({ needs: "author", summary: "Fits upkeep templates to a repository, and saves each with a schedule." })
    .input(
      z.object({
        source: line.describe("An absolute folder of the server, or a git URL."),
        templates: z
          .array(z.enum(UPKEEP_NAMES))
          .min(1, "must not be empty")
          .max(20)
          .default([...UPKEEP_NAMES]),
        cron: line.optional(),
        timezone: line.default("UTC"),
        agent: z.object({ model: line.optional(), acp: line.optional() }).optional(),
        deliver: z.enum(["pull_request", "branch", "patch"]).optional(),
      }),
    )
    .mutation(({ ctx, input, signal }) => installUpkeep(triggerStoreOf(ctx), { ...input, signal })),
});
