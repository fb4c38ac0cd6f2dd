import { z } from "zod";
import { BelayError } from "@/server/base/errors";
import { baseOfRun, withBaseOfContract, type Mappable } from "@/server/engine/map-project";
import { readRun } from "@/server/journal/read";
import { withProjectSkills } from "@/server/knowledge/brief";
import { lookAt, type Listing } from "@/server/knowledge/map/look";
import { mapText } from "@/server/knowledge/map/map";
import { projectSkills } from "@/server/knowledge/skills/project-skills";
import { surveyTree, type TreeSurvey } from "@/server/knowledge/survey";
import { redactData } from "@/server/secrets/redaction/data";
import { openVault } from "@/server/secrets/vault";
import { contractFiles, uploadOf } from "../contract-files";
import { id, storableText } from "../inputs";
import { projectProcedure, router, type ProjectContext } from "../trpc";
import { findRun } from "../views";

export interface MapView extends TreeSurvey, Pick<Mappable, "source" | "commit" | "tree"> {
  /** The map as the brief words it. */
  text: string;
}

const subject = z.object({
  source: storableText.trim().min(1).max(4096).optional(),
  ref: storableText.trim().min(1).max(400).optional(),
  contract: storableText.optional(),
  ...contractFiles,
  runId: id.optional(),
});
const place = z.object({
  path: storableText.max(4096).default("."),
  symbol: storableText
    .trim()
    .min(1)
    .max(200)
    .regex(/^\P{Cc}*$/u, "must be one line")
    .optional(),
});

/** Mutations, because a contract is too long for a URL and a source may have to be fetched. They store nothing. */
export const mapRouter = router({
  get: projectProcedure
    .meta({ needs: "author", changesNothing: true, summary: "Maps a repository as an agent would see it." })
    .input(subject)
    .mutation(({ ctx, input }) =>
      withBase(ctx, input, async ({ read, maySee, ...origin }, projectId): Promise<MapView> => {
        const [survey, skills] = await Promise.all([
          surveyTree(ctx.settings, { projectId, tree: origin.tree, maySee, read }),
          projectSkills({ database: ctx.journal.database, projectId }),
        ]);
        return { ...origin, ...withProjectSkills(survey, skills), text: mapText(survey.map) };
      }),
    ),

  open: projectProcedure
    .meta({ needs: "author", changesNothing: true, summary: "Opens a folder, a file or a symbol of a map." })
    .input(subject)
    .input(place)
    .mutation(({ ctx, input }) =>
      withBase(ctx, input, async ({ read, maySee }): Promise<{ text: string; listing: Listing | null }> => {
        const found = await read(maySee, (repository) => lookAt(repository, input.path, input.symbol));
        if (!found.ok) throw new BelayError(found.missing ? "not_found" : "bad_input", found.error);
        return { text: found.output, listing: found.listing ?? null };
      }),
    ),
});

/** The answer holds no secret's value. */
async function withBase<Result>(
  context: ProjectContext,
  { source, ref, contract, directory, runId, ...given }: z.infer<typeof subject>,
  use: (base: Mappable, projectId: string) => Promise<Result>,
): Promise<Result> {
  const { settings, journal, caller } = context;
  if ([source, contract, runId].filter((each) => each !== undefined).length !== 1) {
    throw new BelayError("bad_input", "Give exactly one of source, contract and runId.");
  }
  if (ref !== undefined && source === undefined) {
    throw new BelayError("bad_input", "A ref goes only with a folder or a git URL. A contract or a run has its own.");
  }
  const run = runId === undefined ? undefined : await readRun(journal, await findRun(context, runId));
  const user = run ?? { organisationId: caller.organisationId, projectId: context.projectId, author: caller.actor };
  const contractText = contract ?? JSON.stringify({ objective: "Map it.", workspace: { source, ref } });
  const upload = await uploadOf(context, given.upload);
  const work = (base: Mappable): Promise<Result> => use(base, user.projectId);
  const [{ redactor }, result] = await Promise.all([
    openVault(settings, journal.database, user),
    run
      ? work(baseOfRun(settings, journal, run))
      : withBaseOfContract(settings, journal, { ...user, contractText, directory, upload }, work),
  ]);
  return redactor.isEmpty ? result : (redactData(redactor, result) as Result);
}
