/** The conversation under each API's name for it, and then the reply's limit, which may differ from turn to turn. */
const LAST = ["messages", "input", "contents", "max_tokens", "max_output_tokens", "generationConfig"];

/** A request's JSON with what changes at its end. The SDKs put the tools after the conversation, outside the prefix. */
export function inStableOrder(body: string): string {
  const fields = Object.entries(JSON.parse(body) as Record<string, unknown>);
  return JSON.stringify(Object.fromEntries(fields.toSorted(([a], [b]) => LAST.indexOf(a) - LAST.indexOf(b))));
}
