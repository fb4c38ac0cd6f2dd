import type { DeclaredContext } from "../context";
import { Concluded, quoted } from "../findings";
import { get } from "../get";
import { outside } from "@/server/outbound/way";
import type { PlacedLink } from "./links";

const MAX_WEB_LINKS = 100;
const AT_ONCE = 4;
const GONE = [404, 410];

/** One for each address, since the part after `#` is never sent. */
export function webLinksIn(links: PlacedLink[]): Map<string, PlacedLink> {
  const web = links.filter(({ url }) => /^(https?:)?\/\//i.test(url));
  return new Map(web.map((link) => [link.url.replace(/^\/\//, "https://").split("#")[0] ?? "", link]));
}

/** A site that turns a robot away, or is down, leaves its link in doubt: the agent cannot mend that. */
export async function fetchLinks(
  links: Map<string, PlacedLink>,
  { settings, signal }: DeclaredContext,
): Promise<{ faults: string[]; doubts: string[] }> {
  if (links.size > MAX_WEB_LINKS) throw new Concluded("failed", `It has over ${MAX_WEB_LINKS} web links.`);
  const faults: string[] = [];
  const doubts: string[] = [];
  const waiting = links.entries();
  const work = async (): Promise<void> => {
    for (const [url, { from, line }] of waiting) {
      const at = `${from}:${line} links to ${quoted(url, 200)}`;
      const reply = await get(url, { reach: outside(settings), headers: {}, readBody: false, signal });
      if ("problem" in reply) (reply.lasting ? faults : doubts).push(`${at}: ${reply.problem}.`);
      else if (reply.status >= 300)
        (GONE.includes(reply.status) ? faults : doubts).push(`${at}, which answers ${reply.status}.`);
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  return { faults: faults.toSorted(), doubts: doubts.toSorted() };
}
