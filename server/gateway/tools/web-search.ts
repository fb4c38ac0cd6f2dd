import { z } from "zod";
import { oneLine } from "@/server/base/visible";
import { defineTool, type Tool, type ToolResult } from "../tool";
import { hostOf } from "../web-hosts";
import { type Hit, hitsIn, searchRequest } from "../web/search-service";
import { visit } from "../web/visit";

const MAX_QUERY_LENGTH = 400;
const MAX_HITS = 10;
const GO_ON = "Go on without searching.";
const ADVICE: Record<number, string> = {
  401: `The operator has to check BELAY_SEARCH_HEADER. ${GO_ON}`,
  403: `SearXNG does so until the operator adds json to search.formats in its settings.yml. Another service may have refused its key. ${GO_ON}`,
  404: `The operator has to check BELAY_SEARCH_URL. ${GO_ON}`,
  429: "It limits how often it may be asked. Search less often.",
};

export const webSearchTool: Tool = defineTool({
  name: "web_search",
  description: `Search the web. Gives up to ${MAX_HITS} results, each with its title, address and an excerpt.`,
  risk: "read",
  target: "none",
  input: z.strictObject({ query: z.string().trim().min(1).max(MAX_QUERY_LENGTH) }),
  isConfigured: ({ env }) => Boolean(env.BELAY_SEARCH_URL?.trim()),
  async run({ query }, { settings: { env }, vault, signal }) {
    const request = searchRequest(env, query);
    if (typeof request === "string") return { ok: false, error: `${request} Only the operator can fix that. ${GO_ON}` };
    const host = hostOf(request.url);
    // A query can make SearXNG redirect to another site, as `!!g` does.
    const forbids = (url: URL): string | undefined =>
      hostOf(url) === host ? undefined : "it redirects to another host";
    const { result, events } = await visit(
      { url: request.url.href, headers: request.headers, signal },
      { env, allowHosts: [host], forbids },
    );
    const failure = (error: string): ToolResult => ({ ok: false, error: `The search service ${error}`, events });
    if (result.kind !== "reply") return failure(`gave no results: ${oneLine(result.problem, 200)}.`);
    const { status, body } = result.reply;
    if (status >= 300) return failure(`answered ${status}. ${ADVICE[status] ?? "Try again later."}`);
    const hits = hitsIn(new TextDecoder().decode(body));
    if (!hits) return failure(`sent no JSON list of results. The operator has to check BELAY_SEARCH_URL. ${GO_ON}`);
    if (hits.length === 0) return { ok: true, output: "Nothing was found. Try other words.", events };

    const clean = (text: string, limit: number): string => {
      const keyless = request.keys.reduce(
        (rest, key) => rest.replaceAll(key, "[key]"),
        text.replace(/<\/?strong>/g, ""),
      );
      return oneLine(vault.redact(keyless), limit);
    };
    const entry = ({ title, url, snippet }: Hit, index: number): string =>
      [`${index + 1}. ${clean(title, 200)}`, clean(url, 1000), clean(snippet, 500)].filter(Boolean).join("\n");
    return { ok: true, output: hits.slice(0, MAX_HITS).map(entry).join("\n\n"), untrusted: "a web search", events };
  },
});
