import type { Settings } from "@/server/machine/settings";
import { noticeOf } from "../notice";
import type { Letter, Outcome } from "./letter";
import { post } from "./post";

/** Slack refuses a longer text in a section. */
const MAX_SECTION_CHARACTERS = 3000;

/**
 * Other services that take Slack's format read `text` as Markdown, so it holds only Belay's words and link. What an
 * agent or a person wrote goes into plain-text blocks.
 */
export function sendToSlack(settings: Settings, url: string, letter: Letter): Promise<Outcome> {
  const { headline, facts, action } = noticeOf(letter.message);
  const link = letter.url && `<${letter.url}|${action}>`;
  const blocks = [
    { type: "header", text: plainText(headline) },
    ...facts.map(([label, text]) => ({ type: "section", text: plainText(`${label}: ${text}`) })),
    ...(link ? [{ type: "section", text: { type: "mrkdwn", text: link, verbatim: true } }] : []),
  ];
  const text = link ? `${headline}. ${link}` : `${headline}.`;
  return post(settings, letter, { url, body: JSON.stringify({ text, blocks, unfurl_links: false }) });
}

function plainText(text: string): object {
  const escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  return { type: "plain_text", text: Array.from(escaped).slice(0, MAX_SECTION_CHARACTERS).join(""), emoji: false };
}
