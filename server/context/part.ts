import type { RunState } from "@/server/run/state";

/** One named piece of the brief. parts.ts lists them, and gives the rule that they follow. */
export interface Part {
  /** A stable id, as in the inspector's JSON. */
  name: string;
  /** What the inspector calls it. */
  title: string;
  /** Pure. Markdown that starts with its own heading, or nothing when there is nothing to say. */
  text: (run: RunState) => string;
  /** Which of its lines go when room is short. A run whose "never" parts do not fit stops, so keep those bounded. */
  cut: "never" | "start" | "middle" | "end";
  /** The durable parts get their room first. The others share what is left. */
  isDurable?: true;
  /** Tells the agent how to get what was cut, such as "Use recall for the rest." */
  rest?: string;
}

export function section(title: string, items: string[]): string {
  return items.length > 0 ? `# ${title}\n\n${items.map(bullet).join("\n")}` : "";
}

/** Its later lines are indented, so that none can pass for a heading or for another item. */
export function bullet(item: string): string {
  return `- ${item.replace(/\r\n?|\n/g, "\n  ")}`;
}

export function paragraphs(texts: (string | undefined)[]): string {
  return texts.filter(Boolean).join("\n\n");
}
