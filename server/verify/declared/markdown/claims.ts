import { pathMatcher } from "@/server/policy/paths";
import { quoted } from "../findings";
import { figuresIn } from "./figures";
import { localTarget } from "./links";
import type { Block, Document } from "./outline";

const ATTRIBUTION =
  /\baccording to\b|\b(stud(y|ies)|research(ers)?|surveys?|reports?|experts|analysts|data)\s(shows?|showed|finds?|found|says?|said|suggests?|agree)\b/i;

/** `isUntouched` keeps the agent from citing a file that it wrote itself. */
export function claimFaults(
  { path, blocks }: Document,
  sources: string[],
  isUntouched: (path: string) => boolean,
): string[] {
  const isSourceFile = pathMatcher(sources.filter((source) => !source.includes("://")));
  const isAllowed = (url: string): boolean => {
    const local = localTarget(path, url);
    if (local) return !local.path.startsWith("..") && isUntouched(local.path) && isSourceFile(local.path);
    return URL.canParse(url) && sources.some((source) => covers(source, new URL(url)));
  };
  const linksToSource = ({ links }: Block): boolean => links.some(({ url, isImage }) => !isImage && isAllowed(url));
  const sourcedNotes = new Set(blocks.filter(linksToSource).map(({ footnote }) => footnote));
  const isSourced = (block: Block | undefined): boolean =>
    block !== undefined && (linksToSource(block) || block.cites.some((note) => sourcedNotes.has(note)));

  // A table needs one citation: in a row, or in the text just before or after it.
  const settledTables = new Set(
    blocks
      .filter((_, index) => [-1, 0, 1].some((offset) => isSourced(blocks[index + offset])))
      .map(({ table }) => table),
  );
  return blocks.flatMap((block) => {
    const { kind, line, text, footnote, table } = block;
    if (kind === "heading" || footnote !== undefined) return [];
    if (table === undefined ? isSourced(block) : settledTables.has(table)) return [];
    const claim = figuresIn(text)[0]?.written ?? ATTRIBUTION.exec(text)?.[0];
    if (claim === undefined) return [];
    settledTables.add(table);
    return [
      `${path}:${line} makes a claim (${quoted(claim)}) with no allowed source. Link it to ${sources.join(" or ")}.`,
    ];
  });
}

/** A host covers its subdomains, and an address covers what lies under it. */
function covers(source: string, url: URL): boolean {
  const address = source.includes("://") ? source : `https://${source.replace(/^\*\./, "")}`;
  if (!/^https?:$/.test(url.protocol) || !URL.canParse(address)) return false;
  const allowed = new URL(address);
  const isSubdomain = address !== source && allowed.host.includes(".") && url.host.endsWith(`.${allowed.host}`);
  const isUnder = `${url.pathname}/`.startsWith(allowed.pathname.replace(/\/?$/, "/"));
  return (url.host === allowed.host || isSubdomain) && isUnder && (!allowed.search || url.search === allowed.search);
}
