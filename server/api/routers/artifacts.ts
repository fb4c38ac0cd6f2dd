import { z } from "zod";
import { BelayError } from "@/server/base/errors";
import { imageTypeOf } from "@/server/base/images";
import { refusePruned } from "@/server/journal/pruned";
import { readRun } from "@/server/journal/read";
import type { Artifact } from "@/server/run/evidence";
import type { Actor } from "@/server/run/records";
import { id } from "../inputs";
import { type Context, procedure, router } from "../trpc";
import { findRun } from "../views";
import { optionalPaging, sliceOf } from "../whole-lists";

export interface ArtifactListItem extends Artifact {
  check: string;
  attempt: number;
  owner: Actor;
}

const digest = z.string().regex(/^[\da-f]{64}$/, "must be 64 hexadecimal digits");

async function artifactsOf(context: Context, runId: string): Promise<ArtifactListItem[]> {
  const { verifications, verifying, author } = await readRun(context.journal, await findRun(context, runId));
  return [...verifications, ...(verifying ? [verifying] : [])].flatMap(({ attempt, checks }) =>
    checks.flatMap(({ name: check, artifacts = [] }) =>
      artifacts.map((each) => ({ ...each, check, attempt, owner: author })),
    ),
  );
}

export const artifactsRouter = router({
  /** Oldest first. */
  list: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Lists the files that a run's checks left." })
    .input(z.object({ runId: id, ...optionalPaging }))
    .query(async ({ ctx, input }) => sliceOf(await artifactsOf(ctx, input.runId), input)),

  /** Blobs are shared between runs, so only a digest in this run's journal is served. */
  get: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Gives one artifact, in base64." })
    .input(z.object({ runId: id, digest }))
    .query(async ({ ctx, input }) => {
      const artifact = (await artifactsOf(ctx, input.runId)).findLast((each) => each.digest === input.digest);
      if (!artifact) {
        throw new BelayError(
          "not_found",
          `${input.runId} has no such artifact. "belay artifacts ${input.runId}" lists them.`,
        );
      }
      refusePruned(await findRun(ctx, input.runId), "its artifacts are no longer kept");
      return { ...artifact, base64: Buffer.from(await ctx.journal.blobs.get(artifact.digest)).toString("base64") };
    }),

  /** An image that a tool returned in this run. Its type is read from its bytes, so a page can show it safely. */
  image: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Gives an image that a tool returned in a run." })
    .input(z.object({ runId: id, blob: digest }))
    .query(async ({ ctx, input }) => {
      const row = await findRun(ctx, input.runId);
      refusePruned(row, "its images are no longer kept");
      const { images } = await readRun(ctx.journal, row);
      const bytes = images.includes(input.blob) ? await ctx.journal.blobs.get(input.blob) : undefined;
      const mediaType = bytes && imageTypeOf(bytes);
      if (!bytes || !mediaType) {
        throw new BelayError(
          "not_found",
          `${input.runId} has no such PNG, JPEG, GIF or WebP image. Its trace names them.`,
        );
      }
      return { mediaType, base64: Buffer.from(bytes).toString("base64") };
    }),
});
