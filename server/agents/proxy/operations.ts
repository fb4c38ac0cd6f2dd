/** The APIs that an agent can speak, by the first part of their path at the door. */
export const APIS = ["anthropic", "openai", "google"] as const;
export type Api = (typeof APIS)[number];

/** The wire format of a request's body and of its reply. */
export type Format = "messages" | "chat" | "responses" | "gemini";

export interface Operation {
  method: "GET" | "POST";
  /** Below the provider's base URL, with its query. */
  path: string;
  /** Absent for a list of models. */
  format?: Format | undefined;
  /** False for counting tokens and listing models, which cost nothing. */
  generates: boolean;
  /** Gemini names the model in the path. */
  model?: string | undefined;
}

type Entry = Pick<Operation, "method" | "format" | "generates"> & { path: RegExp };

const generation = (path: RegExp, format: Format): Entry => ({ method: "POST", path, format, generates: true });
const counting = (path: RegExp, format: Format): Entry => ({ method: "POST", path, format, generates: false });
const LISTING: Entry = { method: "GET", path: /^\/models(\/\w[\w.@-]*)?$/, generates: false };

/** All that the operator's key may be used for. No pattern admits `..` or a percent sign. */
const ALLOWED: Record<Api, Entry[]> = {
  anthropic: [generation(/^\/messages$/, "messages"), counting(/^\/messages\/count_tokens$/, "messages"), LISTING],
  openai: [
    generation(/^\/chat\/completions$/, "chat"),
    generation(/^\/responses(\/compact)?$/, "responses"),
    counting(/^\/responses\/input_tokens$/, "responses"),
    LISTING,
  ],
  google: [
    generation(/^\/models\/(?<model>\w[\w.@-]*):(generateContent|streamGenerateContent)$/, "gemini"),
    counting(/^\/models\/(?<model>\w[\w.@-]*):countTokens$/, "gemini"),
    LISTING,
  ],
};

/** Not `key`, which is the run's token, nor Google's `fields`, which could mask a reply's usage. */
const PASSED_PARAMETERS = /^(beta|alt|limit|after_id|before_id|pageSize|pageToken|client_version)$/;

/** Undefined for anything that is not forwarded. The API's version is the operator's to choose, so it may be left out. */
export function operationOf(api: Api, method: string, url: string): Operation | undefined {
  const [fullPath = "", query] = url.split("?");
  const path = fullPath.slice(`/${api}`.length).replace(/^\/v1(beta|alpha)?(?=\/)/, "");
  const entry = ALLOWED[api].find((each) => each.method === method && each.path.test(path));
  if (!entry) return undefined;
  const passed = new URLSearchParams([...new URLSearchParams(query)].filter(([name]) => PASSED_PARAMETERS.test(name)));
  return { ...entry, path: passed.size > 0 ? `${path}?${passed}` : path, model: entry.path.exec(path)?.groups?.model };
}
