import { z } from "zod";
import { BUNDLE_CURSOR, bundlePiece } from "@/server/engine/bundle-export";
import { envelopeOf } from "@/server/engine/envelope";
import { pagesOfEvents, readRun } from "@/server/journal/read";
import { receiptOf, type Receipt } from "@/server/receipt/receipt";
import { mayBeSource, sourcesOf, type Sourced } from "@/server/receipt/sources";
import type { JournalEvent } from "@/server/run/events";
import { fold } from "@/server/run/fold";
import type { RunState } from "@/server/run/state";
import { id } from "../inputs";
import { procedure, router } from "../trpc";
import { findFinishedRun, findRun } from "../views";
import { receiptLinkProcedures } from "./receipt-links";
import { receiptSearchProcedures } from "./receipt-search";

const ofRun = z.object({ runId: id });

export const receiptsRouter = router({
  ...receiptLinkProcedures,
  ...receiptSearchProcedures,

  get: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Gives a finished run's receipt." })
    .input(ofRun)
    .query(async ({ ctx, input }): Promise<Receipt> => {
      const receipt = receiptOf(await readRun(ctx.journal, await findFinishedRun(ctx, input.runId)));
      if (!receipt) throw new Error(`${input.runId} is marked finished, and its journal is not.`);
      return receipt;
    }),

  /** The receipt as an in-toto Statement in a DSSE envelope. */
  envelope: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Gives the receipt as a signed envelope." })
    .input(ofRun)
    .query(async ({ ctx, input }) => {
      const run = await readRun(ctx.journal, await findFinishedRun(ctx, input.runId));
      return envelopeOf(ctx.settings, ctx.journal, run);
    }),

  /** One piece of the run's bundle. Decode the pieces and join them, until there is no `nextCursor`. */
  bundle: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Gives one piece of a run's evidence bundle." })
    .input(ofRun.extend({ cursor: z.string().regex(BUNDLE_CURSOR, "must be the last piece's nextCursor").nullish() }))
    .query(async ({ ctx, input }) => {
      const row = await findFinishedRun(ctx, input.runId);
      const { frames, nextCursor } = await bundlePiece(ctx.settings, ctx.journal, row, input.cursor ?? null);
      return { base64: Buffer.concat(frames).toString("base64"), nextCursor };
    }),

  sources: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Says where the evidence for each claim of a receipt is." })
    .input(ofRun)
    .query(async ({ ctx, input }): Promise<{ items: Sourced[] }> => {
      await findFinishedRun(ctx, input.runId);
      const events: JournalEvent[] = [];
      let run: RunState | undefined;
      for await (const page of pagesOfEvents(ctx.journal, input.runId)) {
        run = page.reduce<RunState | undefined>(fold, run);
        events.push(...page.filter(mayBeSource));
      }
      const receipt = run && receiptOf(run);
      return { items: run && receipt ? sourcesOf(receipt, run, events) : [] };
    }),

  /** Every verification, oldest first, with each check's output. The receipt rests on the one whose tree is its own. */
  evidence: procedure
    .meta({
      needs: "viewer",
      reach: "project",
      summary: "Gives every verification of a run, with each check's output.",
    })
    .input(ofRun)
    .query(async ({ ctx, input }) => {
      const { verifications } = await readRun(ctx.journal, await findRun(ctx, input.runId));
      return { verifications };
    }),
});
