import { z } from "zod";
import type { Problem } from "@/server/contract/findings";
import { actionOf, secretsOf, urlsOf } from "@/server/contract/tool-reach";
import type { Risk, ToolDeclaration } from "@/server/contract/tools";
import {
  checkTools,
  type Registered,
  registeredTools,
  removeTool,
  saveTools,
} from "@/server/gateway/outside/registered";
import { BUILT_IN } from "@/server/gateway/registry";
import { authorityOf } from "@/server/outbound/host-rules";
import { admit } from "@/server/secrets/admit";
import { id, storableText, type Page } from "../inputs";
import { projectProcedure, router } from "../trpc";
import { onlyPaging, sliceOf } from "../whole-lists";

export interface ToolSummary {
  name: string;
  kind: ToolDeclaration["kind"];
  /** Null for an MCP server, whose tools each have a class. */
  risk: Risk | null;
  action: string;
  hosts: string[];
  secrets: string[];
}

export type ToolView = ToolSummary & Registered;

export interface BuiltInView {
  name: string;
  description: string;
  risk: Risk;
  /** Otherwise no agent is offered it. */
  configured: boolean;
}

const ofText = z.object({ text: storableText });

export const toolsRouter = router({
  list: projectProcedure
    .meta({ needs: "viewer", summary: "Lists a project's registered tools and the built-in ones." })
    .input(onlyPaging)
    .query(async ({ ctx, input }): Promise<Page<ToolView> & { builtIn: BuiltInView[] }> => {
      const { database } = ctx.journal;
      const registered = await registeredTools(database, ctx.projectId);
      const views = registered.map((each) => ({ ...summaryOf(each.declaration), ...each }));
      return {
        ...sliceOf(views, input, ({ name }) => name),
        builtIn: BUILT_IN.map(({ name, description, risk, isConfigured }) => ({
          name,
          description,
          risk,
          configured: isConfigured?.(ctx.settings) ?? true,
        })),
      };
    }),

  check: projectProcedure
    .meta({ needs: "viewer", changesNothing: true, summary: "Validates tool declarations." })
    .input(ofText)
    .mutation(async ({ ctx, input }): Promise<{ valid: boolean; problems: Problem[]; tools: ToolSummary[] }> => {
      const { database } = ctx.journal;
      const parsed = await checkTools(database, ctx.projectId, input.text);
      return parsed.ok
        ? { valid: true, problems: [], tools: parsed.tools.map(({ declaration }) => summaryOf(declaration)) }
        : { valid: false, problems: parsed.problems, tools: [] };
    }),

  save: projectProcedure
    .meta({ needs: "lead", summary: "Registers tools on a project." })
    .input(ofText)
    .mutation(async ({ ctx: { settings, journal, caller, projectId }, input }) => {
      const admission = await admit({ settings, database: journal.database, projectId }, { author: caller.actor });
      admission.refuseSecretsIn("The declaration", input.text);
      return { saved: await saveTools(journal.database, projectId, { text: input.text, by: caller.actor }) };
    }),

  remove: projectProcedure
    .meta({ needs: "lead", summary: "Removes a registered tool." })
    .input(z.object({ name: id }))
    .mutation(async ({ ctx: { journal, projectId }, input: { name } }) => {
      await removeTool(journal.database, projectId, name);
      return { name };
    }),
});

function summaryOf(declaration: ToolDeclaration): ToolSummary {
  return {
    name: declaration.name,
    kind: declaration.kind,
    risk: declaration.kind === "http" ? declaration.risk : null,
    action: actionOf(declaration),
    hosts: [...new Set(urlsOf(declaration).map((url) => authorityOf(new URL(url))))],
    secrets: secretsOf(declaration),
  };
}
