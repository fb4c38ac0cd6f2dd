import { z } from "zod";
import { requireRights } from "@/server/auth/rights";
import { BelayError } from "@/server/base/errors";
import { formatProblem } from "@/server/contract/parse";
import { currentPolicy, policyVersions, savePolicy, type PolicyOwner } from "@/server/journal/policies";
import { readPast } from "@/server/learning/past-calls";
import { replay, withLayer } from "@/server/learning/replay";
import { suggestChanges } from "@/server/learning/suggestions";
import { parsePolicy, type ParsedPolicy } from "@/server/policy/parse-policy";
import { admit } from "@/server/secrets/admit";
import { paging, storableText } from "../inputs";
import { procedure, projectProcedure, router, type ProjectContext } from "../trpc";

const MAX_VERSION = 2 ** 31 - 2;
const SAVED_LEVELS = ["organisation", "project"] as const;
const level = z.enum(SAVED_LEVELS).default("project");
const runs = z.int().min(1).max(1000).default(100);

function ownerAt({ caller, projectId }: ProjectContext, at: PolicyOwner["level"]): PolicyOwner {
  return { level: at, id: at === "project" ? projectId : caller.organisationId };
}

function requireLevel({ caller }: ProjectContext, at: PolicyOwner["level"]): void {
  if (at === "organisation") requireRights(caller, "The organisation's policy", { needs: "viewer", changes: false });
}

function validPolicy(text: string): Extract<ParsedPolicy, { ok: true }> {
  const parsed = parsePolicy(text);
  if (parsed.ok) return parsed;
  throw new BelayError("bad_input", parsed.problems.map((problem) => formatProblem("policy", problem)).join("\n"));
}

export const policiesRouter = router({
  get: projectProcedure
    .meta({ needs: "viewer", summary: "Gives the current policy of a project or the organisation." })
    .input(z.object({ level }).prefault({}))
    .query(async ({ ctx, input }) => currentPolicy(ctx.journal, ownerAt(ctx, input.level))),

  history: projectProcedure
    .meta({ needs: "viewer", summary: "Lists the versions of a policy." })
    .input(z.object({ level, ...paging }).prefault({}))
    .query(async ({ ctx, input }) => {
      const upTo = input.cursor ? Math.min(Number(input.cursor), MAX_VERSION) : undefined;
      const found = await policyVersions(ctx.journal, ownerAt(ctx, input.level), { limit: input.limit + 1, upTo });
      const next = found[input.limit];
      return { items: found.slice(0, input.limit), nextCursor: next ? String(next.version) : null };
    }),

  check: procedure
    .meta({ needs: "viewer", reach: "project", changesNothing: true, summary: "Validates a policy." })
    .input(z.object({ text: storableText }))
    .mutation(({ input }) => {
      const parsed = parsePolicy(input.text);
      return parsed.ok
        ? { valid: true, problems: [], warnings: parsed.warnings, examples: parsed.examples, ...parsed.policy }
        : { valid: false, problems: parsed.problems, warnings: [], examples: [], rules: [], risks: {} };
    }),

  save: projectProcedure
    .meta({ needs: "lead", summary: "Saves the next version of a policy." })
    .input(z.object({ level, text: storableText, basedOn: z.int().min(0).max(MAX_VERSION) }))
    .mutation(async ({ ctx, input: { text, basedOn, level: at } }) => {
      requireLevel(ctx, at);
      const { database } = ctx.journal;
      const store = { settings: ctx.settings, database, projectId: ctx.projectId };
      const { refuseSecretsIn } = await admit(store, { author: ctx.caller.actor });
      // As text before it is parsed, since a problem quotes it, and as data, since YAML has escapes.
      refuseSecretsIn("The policy", text);
      const { policy, warnings } = validPolicy(text);
      refuseSecretsIn("The policy", policy);
      const edit = { basedOn, policy, text, savedBy: ctx.caller.actor.name };
      return { level: at, version: await savePolicy(ctx.journal, ownerAt(ctx, at), edit), warnings };
    }),

  /** It changes nothing, and is a mutation only because a draft is too long for a URL. */
  replay: projectProcedure
    .meta({
      needs: "viewer",
      changesNothing: true,
      summary: "Shows how a draft policy would have ruled on past calls.",
    })
    .input(z.object({ level, text: storableText, runs }))
    .mutation(async ({ ctx, input }) => {
      requireLevel(ctx, input.level);
      const layer = { level: input.level, version: 0, ...validPolicy(input.text).policy };
      const owner = ownerAt(ctx, input.level);
      const scope = {
        organisationId: ctx.caller.organisationId,
        ...(owner.level === "project" && { projectId: owner.id }),
      };
      return replay(await readPast(ctx, scope, input.runs), ({ run }) => withLayer(run, layer));
    }),

  suggestions: projectProcedure
    .meta({ needs: "viewer", summary: "Suggests rules from past approvals." })
    .input(z.object({ runs }).prefault({}))
    .query(async ({ ctx, input }) => {
      const [organisation, project] = [ownerAt(ctx, "organisation"), ownerAt(ctx, "project")];
      const saved = await Promise.all([organisation, project].map((owner) => currentPolicy(ctx.journal, owner)));
      const past = await readPast(ctx, { organisationId: organisation.id, projectId: project.id }, input.runs);
      return { items: await suggestChanges(past, saved) };
    }),
});
