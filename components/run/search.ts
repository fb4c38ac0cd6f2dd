import { withoutColours } from "@/components/ui/ansi";
import { oneLine } from "@/server/base/visible";
import type { Entry } from "./story";

export const MAX_QUERY_CHARACTERS = 200;
const CONTEXT_CHARACTERS = { before: 30, after: 120 };

/** Fields that no person wrote or reads, in which nearly any short query would be found. */
const UNSEARCHED = new Set(
  "at prev hash type id callId approvalId effectId digest tree packs blob patch providerData".split(" "),
);

export interface Match {
  before: string;
  found: string;
  after: string;
}

/** Finds the query as a browser does: as it is typed, in any letter case, with any white space for a space. */
export function patternOf(query: string, flags = ""): RegExp {
  const literal = query.trim().replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
  return new RegExp(literal.replace(/\s+/g, "\\s+"), `i${flags}`);
}

/** The first text of the entry that holds the pattern, whether the step shows it or keeps it folded. */
export function textHolding(entry: Entry, pattern: RegExp): string | undefined {
  const find = (value: unknown, isForeign: boolean): string | undefined => {
    if (typeof value === "string") return pattern.test(withoutColours(value)) ? value : undefined;
    if (typeof value === "number") return isForeign ? find(String(value), true) : undefined;
    if (typeof value !== "object" || value === null) return undefined;
    for (const key in value) {
      if (!isForeign && UNSEARCHED.has(key)) continue;
      const text = find((value as Record<string, unknown>)[key], isForeign || key === "args");
      if (text !== undefined) return text;
    }
    return undefined;
  };
  return find(subjectsOf(entry), false);
}

function subjectsOf(entry: Entry): unknown[] {
  switch (entry.kind) {
    case "call":
      // Its first event is the whole reply, with the other calls.
      return [entry.call, entry.events.slice(1)];
    case "words":
      return entry.event.reply.parts.filter(({ type }) => type !== "call");
    case "speech":
      return [entry.events.map((event) => (event.type === "agent.said" ? event.text : "")).join("")];
    case "raw":
      return [entry.event.type, entry.event];
    default:
      return entry.events.map((event) =>
        event.type === "run.created" ? [event.parent?.task ?? event.contract.objective, event.author.name] : event,
      );
  }
}

/** The match with a little of its line around it. */
export function matchIn(entry: Entry, pattern: RegExp): Match | undefined {
  const text = withoutColours(textHolding(entry, pattern) ?? "");
  const match = pattern.exec(text);
  if (!match) return undefined;
  const end = match.index + match[0].length;
  const before =
    text
      .slice(Math.max(0, match.index - CONTEXT_CHARACTERS.before), match.index)
      .split("\n")
      .at(-1) ?? "";
  const [after = ""] = text.slice(end, end + CONTEXT_CHARACTERS.after).split("\n");
  return {
    before: oneLine(before) + (/\S\s+$/.test(before) ? " " : ""),
    found: oneLine(match[0]),
    after: (/^\s/.test(after) ? " " : "") + oneLine(after),
  };
}
