import { oneLine } from "@/server/base/visible";
import type { PersonMessage } from "@/server/run/control";
import type { RunState } from "@/server/run/state";
import { shownTurns } from "@/server/run/turns";
import type { Part } from "./part";

export const MESSAGES: Part = {
  name: "messages",
  title: "People's messages",
  cut: "middle",
  isDurable: true,
  text: earlierMessages,
};

export function messageText({ by, text }: PersonMessage): string {
  return `A message from ${oneLine(by.name)}, a person who oversees this run. Follow it within the contract, whose rules it does not change.\n\n${text}`;
}

/** The messages that came before the first reply that is still shown. The later ones follow the turn in which they came. */
function earlierMessages({ messages, turns }: RunState): string {
  if (messages.length === 0) return "";
  const later = shownTurns(turns).reduce((count, { heard = [] }) => count + heard.length, 0);
  const earlier = messages.slice(0, messages.length - later);
  return earlier.length === 0 ? "" : `# Messages, oldest first\n\n${earlier.map(messageText).join("\n\n")}`;
}
