import { messageOf } from "@/server/base/errors";
import type { Args } from "@/server/contract/tools";

const ONE_LINE_CHARACTERS = 60;

/** Text stands bare, unless it could be taken for a number or the like, or has edges or line ends that would not show. */
export function shownValue(value: unknown): string {
  if (typeof value !== "string") return jsonText(value);
  const misleads = value === "" || /^\s|[^\S\n]$|\r/.test(value) || parsed(value).ok;
  return misleads ? JSON.stringify(value) : value;
}

/** One argument in the editor. */
export interface DraftField {
  name: string;
  text: string;
  isJson: boolean;
}

export function draftOf(args: Args): DraftField[] {
  return Object.entries(args).map(([name, value]) =>
    // A text area would turn a carriage return into a line feed.
    typeof value === "string" && !value.includes("\r")
      ? { name, text: value, isJson: false }
      : { name, text: jsonText(value), isJson: true },
  );
}

export type Edited = { ok: true; args: Args } | { ok: false; error: string };

export function argsOfDraft(draft: DraftField[]): Edited {
  const entries: [string, unknown][] = [];
  for (const { name, text, isJson } of draft) {
    const field = isJson ? parsed(text) : { ok: true as const, value: text };
    if (!field.ok) return { ok: false, error: `${name} is not valid JSON: ${field.error}` };
    entries.push([name, field.value]);
  }
  return { ok: true, args: Object.fromEntries(entries) };
}

export function argsOfJson(text: string): Edited {
  const whole = parsed(text);
  if (!whole.ok) return { ok: false, error: `The arguments are not valid JSON: ${whole.error}` };
  const { value } = whole;
  return typeof value === "object" && value !== null && !Array.isArray(value)
    ? { ok: true, args: value as Args }
    : { ok: false, error: "The arguments must be a JSON object." };
}

function jsonText(value: unknown): string {
  const line = JSON.stringify(value);
  return line.length <= ONE_LINE_CHARACTERS ? line : JSON.stringify(value, null, 2);
}

function parsed(text: string): { ok: true; value: unknown } | { ok: false; error: string } {
  try {
    return { ok: true, value: JSON.parse(text) };
  } catch (error) {
    return { ok: false, error: messageOf(error) };
  }
}
