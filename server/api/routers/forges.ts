import { z } from "zod";
import { BelayError } from "@/server/base/errors";
import type { ForgeConnection } from "@/server/database/generated/client";
import { connectionOf, connectionRow, connectionRows } from "@/server/forge/connections";
import { webhookSecretOf } from "@/server/forge/credentials";
import { diagnose } from "@/server/forge/diagnose";
import {
  addConnection,
  registerWebhook,
  removeConnection,
  rotateWebhookSecret,
  updateConnection,
  type Manager,
} from "@/server/forge/manage";
import { FORGE_KINDS, FORGE_NAME, forgeHookPath, MAX_TARGETS, type ForgeKind } from "@/server/project/forges";
import { knownPublicUrl } from "@/server/webhooks/public-url";
import { id, storableText } from "../inputs";
import { projectProcedure, router, type ProjectContext } from "../trpc";
import { onlyPaging, sliceOf } from "../whole-lists";

export interface ForgeView {
  id: string;
  name: string;
  kind: ForgeKind;
  repository: string;
  /** The repository's page. It also serves as a contract's `workspace.source`. */
  url: string;
  login: string;
  defaultBranch: string;
  targets: string[];
  merge: boolean;
  /** The address that Belay registered a webhook for. */
  registeredUrl: string | null;
  /** The end of a rate limit, while there is one. */
  limitedUntil: string | null;
  createdAt: string;
}

const address = storableText.trim().min(1, "must not be empty").max(2000);
const token = z.string().max(4000, "must be 4000 characters at most");
const targets = z
  .array(storableText.trim().regex(/^[^\s!]\S{0,199}$/, "must be a branch's name or a glob, such as release/*"))
  .max(MAX_TARGETS, `must be ${MAX_TARGETS} at most`);
const one = z.object({ name: id.trim().optional().describe("Needed when the project has several connections.") });

function storeOf({ settings, journal: { database }, caller, projectId }: ProjectContext): Manager {
  return { settings, database, projectId, organisationId: caller.organisationId, actor: caller.actor };
}

function viewOf(row: ForgeConnection): ForgeView {
  const { name, kind, repository, login, defaultBranch, merge, ...rest } = connectionOf(row);
  return {
    id: row.id,
    name,
    kind,
    repository,
    url: `${row.url}/${repository}`,
    login,
    defaultBranch,
    targets: rest.targets,
    merge,
    registeredUrl: row.webhookUrl,
    limitedUntil: row.quietUntil && row.quietUntil > new Date() ? row.quietUntil.toISOString() : null,
    createdAt: row.createdAt.toISOString(),
  };
}

async function hookUrlOf({ settings, journal }: ProjectContext, row: ForgeConnection): Promise<string> {
  const origin = await knownPublicUrl(settings, journal.database);
  if (origin) return `${origin}${forgeHookPath(row.id)}`;
  throw new BelayError(
    "conflict",
    'Belay does not know its own address yet. Start it with "belay up", or set BELAY_PUBLIC_URL.',
  );
}

export const forgesRouter = router({
  list: projectProcedure
    .meta({ needs: "viewer", summary: "Lists a project's forge connections." })
    .input(onlyPaging)
    .query(async ({ ctx, input }) =>
      sliceOf((await connectionRows(storeOf(ctx))).map(viewOf), input, ({ name }) => name),
    ),

  add: projectProcedure
    .meta({ needs: "lead", summary: "Connects a project to a repository on a forge, once its token has worked." })
    .input(
      z.object({
        name: z.string().trim().regex(FORGE_NAME, "must be up to 40 small letters, digits and hyphens").optional(),
        kind: z.enum(FORGE_KINDS),
        url: address.describe("The repository's page."),
        forgeUrl: address.optional().describe("The forge's own address, if it lies under a path."),
        token,
        targets: targets.default([]),
        merge: z.boolean().default(false),
      }),
    )
    .mutation(async ({ ctx, input }) => viewOf(await addConnection(storeOf(ctx), input))),

  update: projectProcedure
    .meta({ needs: "lead", summary: "Replaces a connection's token, or changes what Belay may do with it." })
    .input(one.extend({ token: token.optional(), targets: targets.optional(), merge: z.boolean().optional() }))
    .mutation(async ({ ctx, input }) => viewOf(await updateConnection(storeOf(ctx), input.name, input))),

  test: projectProcedure
    .meta({ needs: "lead", summary: "Tries a connection's token, its rights and a fetch." })
    .input(one.prefault({}))
    .mutation(({ ctx, input }) => diagnose(storeOf(ctx), input.name)),

  /** A mutation, so that the audit log says who saw the secret. */
  webhook: projectProcedure
    .meta({
      needs: "lead",
      summary: "Gives the address and secret for a forge's webhook, and can register or rotate it.",
    })
    .input(one.extend({ register: z.boolean().default(false), rotate: z.boolean().default(false) }).prefault({}))
    .mutation(async ({ ctx, input }) => {
      const store = storeOf(ctx);
      let row = await connectionRow(store, input.name);
      const url = await hookUrlOf(ctx, row);
      if (input.rotate) row = await rotateWebhookSecret(store, row);
      if (input.register || (input.rotate && row.webhookUrl)) row = await registerWebhook(store, row, url);
      return {
        name: row.name,
        url,
        secret: await webhookSecretOf(ctx.settings, row),
        isRegistered: row.webhookUrl === url,
      };
    }),

  remove: projectProcedure
    .meta({ needs: "lead", summary: "Removes a connection, its token and the webhook that Belay registered." })
    .input(z.object({ name: id.trim() }))
    .mutation(({ ctx, input }) => removeConnection(storeOf(ctx), input.name)),
});
