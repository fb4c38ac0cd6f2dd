import { oneLine } from "@/server/base/visible";
import { fields, list, text, type Fields } from "./json";
import type { Format } from "./operations";

const NAME_CHARACTERS = 60;

/** The kinds of tool that the agent runs itself, or that only search its other tools. Any other is the provider's. */
const OWN_TOOLS: Record<Format, RegExp> = {
  messages: /^(custom|(bash|text_editor|computer|memory)_\d+|tool_search_tool_\w+)$/,
  chat: /^(function|custom)$/,
  responses: /^(function|custom|namespace|local_shell|shell|apply_patch|tool_search|computer(_use_preview)?)$/,
  gemini: /^(function_?declarations|computer_?use)$/i,
};

const REACHES_OUT = /^(mcp_servers|web_search_options|search_parameters|plugins)$/;
/** Their cost is not in the reply, or they open what the operator's account has stored. */
const KEPT_BY_PROVIDER = /^(background|multi_agent|conversation|thread|prompt|container|cachedContent|cached_content)$/;
const SEARCHING_MODEL = /search-(preview|api)|deep-research|:online$/;
/** What a call was given or gave back is the agent's own data, whatever its keys are called. */
const OPAQUE = /^(input|args|arguments|response|tools)$/;

/** Why a request would get around the sandbox's network rule or the meter, if it would. */
export function wayAround(format: Format, model: string, body: Fields): string | undefined {
  const request = { ...body, ...fields(body.generateContentRequest ?? body.generate_content_request) };
  const conversation = list(request.messages ?? request.input);
  const tools = [request, ...conversation].flatMap((holder) => list(holder.tools));
  const set = Object.keys(request).filter((name) => isSet(request[name]));

  const reaching =
    tools.flatMap((tool) => kindsOf(format, tool)).find((kind) => !OWN_TOOLS[format].test(kind)) ??
    set.find((name) => REACHES_OUT.test(name)) ??
    (SEARCHING_MODEL.test(model) ? model : undefined);
  if (reaching !== undefined) {
    return `"${oneLine(reaching, NAME_CHARACTERS)}" works at the provider, outside the sandbox and its network rule. Turn it off in the agent.`;
  }
  const kept = set.find((name) => KEPT_BY_PROVIDER.test(name));
  if (kept) return `"${kept}" keeps work or data at the provider, where Belay cannot meter it. Leave it out.`;
  if (
    namesOutsideFile([
      conversation,
      request.contents,
      request.system,
      request.systemInstruction,
      request.system_instruction,
    ])
  ) {
    return "The request names a file by its URL or id, which the provider would fetch. Send the file's bytes.";
  }
  return undefined;
}

function isSet(value: unknown): boolean {
  return Array.isArray(value) ? value.length > 0 : Boolean(value);
}

function kindsOf(format: Format, tool: Fields): string[] {
  if (format === "gemini") return Object.keys(tool).filter((name) => tool[name] !== null);
  if (tool.type === "shell" && (fields(tool.environment).type ?? "local") !== "local") return ["hosted shell"];
  return [text(tool.type) || "custom", ...list(tool.tools).flatMap((inner) => kindsOf(format, inner))];
}

function namesOutsideFile(value: unknown): boolean {
  return Object.entries(fields(value)).some(([name, inner]) => {
    if (OPAQUE.test(name)) return false;
    if (typeof inner !== "string") return namesOutsideFile(inner);
    if (/^(file_id|file_?uri)$/i.test(name)) return true;
    // A citation's URL is only quoted.
    const isFetched = /^(image|file)_url$/.test(name) || (name === "url" && /^(url)?$/.test(text(fields(value).type)));
    return isFetched && !inner.startsWith("data:");
  });
}
