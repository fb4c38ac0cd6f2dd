import { z } from "zod";
import { RISKS } from "./risks";

export const riskSchema = z.enum(RISKS);
export type Risk = z.infer<typeof riskSchema>;

export function gravest(first: Risk, ...others: Risk[]): Risk {
  return others.reduce((worst, risk) => (RISKS.indexOf(risk) > RISKS.indexOf(worst) ? risk : worst), first);
}

/** No contract or project may give a tool of its own one of these names. */
export const RESERVED_TOOLS = [
  "read_file",
  "write_file",
  "edit_file",
  "list_directory",
  "search_files",
  "run_command",
  "fetch_url",
  "web_search",
  "browser",
  "remember",
  "recall",
  "update_plan",
  "ask_human",
  "delegate",
  "finish",
] as const;

/** A built-in tool beyond those gives way to a tool of the same name, so that adding one breaks no contract. */
export const BUILT_IN_TOOLS = [
  ...RESERVED_TOOLS,
  "verify",
  "background_job",
  "confirm_red",
  "project_map",
  "read_document",
  "use_skill",
] as const;
export type BuiltInTool = (typeof BUILT_IN_TOOLS)[number];

/** What policy calls a tool of an ACP agent's own that is like no built-in one. */
export const AGENT_TOOL = "agent_tool";

/** What a remote agent's endpoint offers beside the run's tools. */
export const REMOTE_DOOR_TOOLS = ["read_brief", "wait"] as const;

const textsByName = z.record(z.string(), z.string());
export const argsSchema = z.record(z.string(), z.unknown());
export type Args = z.infer<typeof argsSchema>;

/** What Belay knows about calling a tool, whether it is reached by HTTP or by MCP. Conditions are CEL. */
export const behaviourSchema = z.object({
  timeoutMs: z.number(),
  /** Sending it again with the same key changes nothing more. */
  idempotent: z.boolean(),
  /** From an argument to the file of the base whose text it is. */
  fromBase: textsByName.optional(),
  /** Each must hold before the call is sent. With `url`, it is a condition on what a GET there answers. */
  preconditions: z.array(z.object({ url: z.string().optional(), require: z.string(), reason: z.string().optional() })),
  /** What the reply must show to count as success. */
  success: z.string().optional(),
  /** Later evidence of success: a `url` to poll, or a `callback` signed with the secret of that name, or both. */
  confirm: z
    .object({
      url: z.string().optional(),
      callback: z.string().optional(),
      until: z.string().optional(),
      failed: z.string().optional(),
      withinMs: z.number(),
    })
    .optional(),
  /** How to find out whether a call whose answer was lost took place. */
  reconcile: z.object({ url: z.string(), found: z.string().optional() }).optional(),
  /** What to change in the call so that it only says what it would do. */
  dryRun: z
    .object({
      method: z.string().optional(),
      url: z.string().optional(),
      headers: textsByName.optional(),
      args: argsSchema.optional(),
    })
    .optional(),
  /** The call that undoes it. Its arguments may name `${args.…}` and `${result.…}`. */
  undo: z.object({ tool: z.string(), args: argsSchema }).optional(),
});
export type Behaviour = z.infer<typeof behaviourSchema>;

const httpToolSchema = z.object({
  kind: z.literal("http"),
  name: z.string(),
  description: z.string(),
  risk: riskSchema,
  /** JSON Schema of the arguments. */
  input: argsSchema,
  http: z.object({ method: z.string(), url: z.string(), headers: textsByName }),
  behaviour: behaviourSchema,
});
export type HttpTool = z.infer<typeof httpToolSchema>;

const mcpServerSchema = z.object({
  kind: z.literal("mcp"),
  name: z.string(),
  transport: z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("http"), url: z.string(), headers: textsByName }),
    z.object({
      kind: z.literal("stdio"),
      command: z.string(),
      setup: z.string().optional(),
      env: textsByName,
      network: z.array(z.string()),
    }),
  ]),
  /** The server's own names of the tools to offer. Empty means all. */
  only: z.array(z.string()),
  behaviour: behaviourSchema,
  /** Tools with a behaviour of their own, by the server's name for them. */
  each: z.record(z.string(), behaviourSchema),
});
export type McpServer = z.infer<typeof mcpServerSchema>;

export const toolDeclarationSchema = z.discriminatedUnion("kind", [httpToolSchema, mcpServerSchema]);
export type ToolDeclaration = z.infer<typeof toolDeclarationSchema>;

export const contractToolsSchema = z.object({
  /** Absent means all. `finish` is always offered. */
  builtIn: z.array(z.enum(BUILT_IN_TOOLS)).optional(),
  /** Tools and servers that are registered on the project. */
  named: z.array(z.string()),
  declared: z.array(toolDeclarationSchema),
});
