import { unescape } from "node:querystring";
import { z } from "zod";
import type { Environment } from "@/server/machine/settings";

const PLACEHOLDER = "{query}";
const SHORTEST_KEY = 8;

export interface SearchRequest {
  url: URL;
  headers: Record<string, string>;
  /** What the operator's settings hold that the agent must not see. */
  keys: string[];
}

export interface Hit {
  url: string;
  title: string;
  snippet: string;
}

const text = z.string().catch("");
const hitSchema = z
  .object({ url: z.url({ protocol: /^https?$/ }), title: text, content: text, description: text })
  .transform(({ url, title, content, description }): Hit => ({ url, title, snippet: content || description }));
const listSchema = z.object({ results: z.array(z.unknown()) });

/** SearXNG's shape, then Brave's, which leaves `web` out when it found nothing. */
const resultsSchema = z.union([
  listSchema,
  z.object({ web: listSchema }).transform(({ web }) => web),
  z.object({ type: z.literal("search") }).transform(() => ({ results: [] })),
]);

/** The request for a query, or what is wrong with the operator's settings. */
export function searchRequest(env: Environment, query: string): SearchRequest | string {
  const setting = env.BELAY_SEARCH_URL?.trim() ?? "";
  // By way of bytes, since half a surrogate pair cannot be encoded.
  const filled = setting.replaceAll(PLACEHOLDER, encodeURIComponent(Buffer.from(query).toString()));
  const [url, blank] = [URL.parse(filled), URL.parse(setting.replaceAll(PLACEHOLDER, ""))];
  if (!url || !blank || !/^https?:$/.test(url.protocol) || url.origin !== blank.origin) {
    return `BELAY_SEARCH_URL must be an http or https address, with any ${PLACEHOLDER} after its host.`;
  }
  if (!setting.includes(PLACEHOLDER)) {
    url.pathname = url.pathname.replace(/(\/search)?\/?$/, "/search");
    url.searchParams.set("q", query);
    url.searchParams.set("format", "json");
  }
  const header = env.BELAY_SEARCH_HEADER?.trim();
  const [, name, value = ""] = /^([\w-]+):\s*(.+)$/.exec(header ?? "") ?? [];
  if (header && !name) return 'BELAY_SEARCH_HEADER must read "Name: value".';
  const inQuery = [...blank.searchParams].filter(([key]) => /key|token|secret/i.test(key)).map(([, key]) => key);
  return {
    url,
    headers: { accept: "application/json", ...(name && { [name]: value }) },
    keys: [value.replace(/^\w+ /, ""), unescape(url.password), ...inQuery].filter((key) => key.length >= SHORTEST_KEY),
  };
}

/** Undefined when the body is no list of results. Entries without a web address are left out. */
export function hitsIn(body: string): Hit[] | undefined {
  try {
    const results: unknown[] | undefined = resultsSchema.safeParse(JSON.parse(body)).data?.results;
    return results?.slice(0, 100).flatMap((result) => hitSchema.safeParse(result).data ?? []);
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}
