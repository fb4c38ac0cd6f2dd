import { z } from "zod";
import { choice, conflict, list, optional, text, variables } from "./fields";
import { quote } from "./findings";
import { readHost } from "./names";
import { RISKS } from "./risks";
import { Refusal, scalar } from "./scalar";
import { inlineSchema } from "./shapes";
import { namesIn } from "./templates";
import { RESERVED_TOOLS } from "./tools";
import { behaviourFields, headerTemplates, method, urlTemplate, type WrittenBehaviour } from "./written-behaviour";

const MAX_NAME_LENGTH = 64;
const RESERVED_NAMES: string[] = [...RESERVED_TOOLS];

function readToolName(name: string): string | Refusal {
  const refuse = (cause: string): Refusal => new Refusal(`${quote(name)} ${cause}`);
  if (RESERVED_NAMES.includes(name.toLowerCase())) return refuse("is the name of a built-in tool. Choose another.");
  if (name.includes("__")) return refuse('has "__" in it, which joins an MCP server and its tool. Use one "_".');
  if (name.length <= MAX_NAME_LENGTH && /^[a-z]([\w-]*[a-z\d])?$/i.test(name)) return name;
  return refuse(
    `is not a name that every provider takes. Use up to ${MAX_NAME_LENGTH} letters and digits, with a letter first and "_" or "-" between words.`,
  );
}

const http = z.strictObject({
  method: optional(method, "Default: POST."),
  url: urlTemplate("args", "key", "secrets").describe("Where it goes. Its path and query may hold `${args.NAME}`."),
  headers: optional(headerTemplates("args", "key", "secrets"), "Request headers. They may hold `${secrets.NAME}`."),
});

const mcp = z
  .strictObject({
    url: optional(urlTemplate(), "The address of a Streamable HTTP server."),
    headers: optional(headerTemplates("secrets"), "Request headers for `url`. They may hold `${secrets.NAME}`."),
    command: optional(text, "The command that starts a stdio server, in a sandbox."),
    setup: optional(list(text), "A script, or a list of its lines, that installs the server."),
    env: optional(
      variables("a secret never enters a sandbox. Remove it, or use a server with a url."),
      "Plain variables for the server. Never secrets.",
    ),
    network: optional(list(scalar(readHost)), "Hosts that the server may reach."),
  })
  .superRefine((server, context) => {
    if (!server.url && !server.command) return conflict(context, undefined, 'give the server\'s "url" or "command".');
    const [kind, others] = server.url
      ? (["url", ["command", "setup", "env", "network"]] as const)
      : (["command", ["headers"]] as const);
    for (const key of others)
      if (server[key]) conflict(context, key, `"${key}" does not go with "${kind}". Remove it.`);
  });

const oneOfServer = z
  .strictObject({ name: text.describe("The server's own name for the tool."), ...behaviourFields })
  .superRefine(findMcpDryRunConflicts);

const item = z.strictObject({
  name: scalar(readToolName).describe("The name that the agent calls. A server's tools are called `NAME__TOOL`."),
  description: optional(text, "What an HTTP tool does, for the agent."),
  risk: optional(choice(RISKS), `An HTTP tool's class: ${RISKS.join(", ")}. Default: external.`),
  input: optional(inlineSchema, "The JSON Schema of an HTTP tool's arguments. Default: any object."),
  http: optional(http, "The request to send. The arguments are its JSON body, or the query of a GET, HEAD or DELETE."),
  mcp: optional(mcp, "An MCP server."),
  only: optional(list(text), "The server's own names of the tools to offer. Default: all."),
  ...behaviourFields,
  each: optional(list(oneOfServer), "Tools of the server that differ: `name`, and any keys from `timeout` to `undo`."),
});

export type WrittenTool = z.output<typeof item>;

export const writtenToolSchema = item
  .superRefine(findConflicts)
  .meta({ oneOf: [{ required: ["http"] }, { required: ["mcp"] }] });

function findConflicts(tool: WrittenTool, context: z.RefinementCtx): void {
  if (tool.http && tool.mcp) conflict(context, "mcp", 'one item has both "http" and "mcp". Start each with "- ".');
  else if (tool.http) findHttpConflicts(tool, tool.http, context);
  else if (tool.mcp) findMcpConflicts(tool, context);
  else
    conflict(context, undefined, 'this item has no "http" or "mcp". Add one, or give a registered tool\'s name alone.');
}

function findHttpConflicts(tool: WrittenTool, real: z.output<typeof http>, context: z.RefinementCtx): void {
  for (const key of ["only", "each"] as const) {
    if (tool[key]) conflict(context, key, `"${key}" goes with "mcp", not with "http". Remove it.`);
  }
  if ((tool.input?.type ?? "object") !== "object") {
    conflict(context, "input", 'arguments have names. Write "type: object", with each under "properties".');
  }
  const namesKey = (...templates: string[]): boolean => templates.flatMap(namesIn).includes("key");
  if (tool.risk === "read") {
    for (const key of ["confirm", "reconcile", "undo"] as const) {
      if (tool[key]) conflict(context, key, `a read has no effect to ${key}. Remove it, or change "risk".`);
    }
    if (namesKey(real.url, ...Object.values(real.headers ?? {}))) {
      conflict(context, "http", 'a read has no ${key}. Remove it, or change "risk".');
    }
  }
  if (!tool.dry_run) return;
  const { method: realMethod = "POST", headers: realHeaders = {} } = real;
  const { method: dryMethod = realMethod, url = real.url, headers = {}, args = {} } = tool.dry_run;
  const isSent = (name: string, value: string): boolean =>
    Object.entries(realHeaders).some(([key, each]) => key.toLowerCase() === name.toLowerCase() && each === value);
  const isSame = dryMethod === realMethod && new URL(url).href === new URL(real.url).href;
  if (isSame && Object.keys(args).length === 0 && Object.entries(headers).every((header) => isSent(...header))) {
    conflict(context, "dry_run", "this dry run is the real call. Give it another method, url, header or argument.");
  } else if (namesKey(url)) conflict(context, "dry_run", 'a dry run has no ${key}. Give it a "url" without one.');
}

function findMcpConflicts(server: WrittenTool, context: z.RefinementCtx): void {
  if (server.risk)
    conflict(context, "risk", 'a person classes an MCP server\'s tools, with "belay mcp class". Remove it.');
  for (const key of ["description", "input"] as const) {
    if (server[key]) conflict(context, key, `an MCP server gives each tool's ${key} itself. Remove it.`);
  }
  findMcpDryRunConflicts(server, context);
  const names = (server.each ?? []).map(({ name }) => name);
  const repeated = names.find((name, index) => names.indexOf(name) !== index);
  if (repeated) conflict(context, "each", `${quote(repeated)} is listed twice. Keep one, or merge them.`);
  const left = server.only?.length ? names.find((name) => !server.only?.includes(name)) : undefined;
  if (left) conflict(context, "each", `${quote(left)} is not in "only", so it is never called. Add it there.`);
}

function findMcpDryRunConflicts({ dry_run: dryRun }: WrittenBehaviour, context: z.RefinementCtx): void {
  if (dryRun && (dryRun.method || dryRun.url || dryRun.headers || Object.keys(dryRun.args ?? {}).length === 0)) {
    conflict(context, "dry_run", 'the dry run of an MCP tool differs by its "args". Give those, and nothing else.');
  }
}
