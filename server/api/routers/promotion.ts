import { z } from "zod";
import { resolveHarness } from "@/server/journal/harness";
import { findProposal, type ProposalRow } from "@/server/learning/loop/read";
import { dismissProposal, promoteProposal } from "@/server/learning/promotion/promote";
import { standingOf } from "@/server/learning/promotion/standing";
import { id } from "../inputs";
import { procedure, type Context } from "../trpc";
import { canaryTerms, decision } from "./canaries";

/** The procedures of `proposals` with which a person decides on one. */
export const promotionProcedures = {
  standing: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Says whether a proposal can be promoted, or who decided it." })
    .input(z.object({ id }))
    .query(async ({ ctx, input }) => {
      const { database } = ctx.journal;
      const proposal = await proposalOf(ctx, input.id);
      return standingOf(database.prisma, proposal, await resolveHarness({ database, projectId: proposal.projectId }));
    }),

  promote: procedure
    .meta({ needs: "lead", reach: "project", summary: "Promotes an accepted proposal, at once or through a canary." })
    .input(decision.extend({ canary: canaryTerms.optional().describe("Without it, every new run gets the version.") }))
    .mutation(async ({ ctx, input }) =>
      promoteProposal(ctx.journal.database, await proposalOf(ctx, input.id), { ...input, by: ctx.caller.actor.name }),
    ),

  dismiss: procedure
    .meta({ needs: "lead", reach: "project", summary: "Declines to promote an accepted proposal." })
    .input(decision)
    .mutation(async ({ ctx, input }) =>
      dismissProposal(ctx.journal.database, await proposalOf(ctx, input.id), { ...input, by: ctx.caller.actor.name }),
    ),
};

async function proposalOf({ journal: { database } }: Context, proposalId: string): Promise<ProposalRow> {
  const proposal = await findProposal(database, proposalId);
  if (database.action) database.action.projectId = proposal.projectId;
  return proposal;
}
