import { z } from "zod";
import { OUTCOMES, ruleSchema } from "@/server/contract/rules";
import { argsSchema, behaviourSchema, riskSchema, toolDeclarationSchema } from "@/server/contract/tools";

/** From the highest to the lowest. A lower level can only add to what a higher one holds back. */
export const LEVELS = ["organisation", "project", "contract"] as const;
const levelSchema = z.enum(LEVELS);
export type Level = z.infer<typeof levelSchema>;

/** The saved policy of an organisation or a project. */
export const policyLayerSchema = z.object({
  level: z.enum(["organisation", "project"]),
  version: z.number(),
  rules: z.array(ruleSchema),
  /** The mildest risk class that a tool may have, by its name or a glob. */
  risks: z.record(z.string(), riskSchema),
});
export type PolicyLayer = z.infer<typeof policyLayerSchema>;

/** What policy says about one call. */
export const decisionSchema = z.object({
  outcome: z.enum(OUTCOMES),
  /** Names the rule, or the default, that decided. */
  rule: z.string(),
  /** A sentence for the reviewer (ask) or the agent (deny). */
  reason: z.string().optional(),
  /** The call's risk class, after every level has had its say. */
  risk: riskSchema,
  expiresMs: z.number().optional(),
  /** The file that a file tool names, with symbolic links resolved. */
  path: z.string().optional(),
});
export type Decision = z.infer<typeof decisionSchema>;

/** An HTTP tool or an MCP server of a run, as it was when the run began. */
export const pinnedToolSchema = z.object({
  level: z.enum(["project", "contract"]),
  declaration: toolDeclarationSchema,
});
export type PinnedTool = z.infer<typeof pinnedToolSchema>;

/** One callable HTTP or MCP tool. */
export const toolFactsSchema = z.object({
  /** What the agent calls. */
  name: z.string(),
  description: z.string(),
  input: argsSchema,
  kind: z.enum(["http", "mcp"]),
  /** The name of the declaration that it comes from. */
  source: z.string(),
  /** An MCP server's own name for it. */
  remoteName: z.string().optional(),
  risk: riskSchema,
  riskSetBy: z.enum(["project", "contract"]),
  /** `new`: nobody has classed this MCP tool. `changed`: its definition is not the one that was seen or classed. */
  review: z.enum(["new", "changed"]).optional(),
  /** A digest of all that decides what a call does. An approval covers one definition. */
  definition: z.string(),
  /** Where a call goes, as `name:port`. Absent for a server in a sandbox. */
  host: z.string().optional(),
  /** What a call does, in a few words for a reviewer, such as `POST https://billing.example/invoices`. */
  action: z.string(),
  behaviour: behaviourSchema,
});
export type ToolFacts = z.infer<typeof toolFactsSchema>;

/** What a call reaches. A contract can rename a tool or its server, and this stays. */
export function targetOf({ kind, action, remoteName, host }: ToolFacts): string {
  return kind === "http" ? action : `${remoteName} at ${host ?? "a sandbox"}`;
}
