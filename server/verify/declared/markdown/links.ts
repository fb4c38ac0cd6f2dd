import { readFile } from "node:fs/promises";
import { join, posix } from "node:path";
import { unescape } from "node:querystring";
import { describeSize } from "@/server/workspace/limits";
import { Concluded, quoted } from "../findings";
import { statInside, type TextFile } from "../reading";
import { type Document, type Link, MAX_MARKDOWN_BYTES, readDocuments } from "./outline";

const MAX_LINKS = 5000;
const MAX_LINKED_BYTES = 4 * MAX_MARKDOWN_BYTES;
/** The parser leaves a reference that has no definition as plain text. */
const UNDEFINED_REFERENCE =
  /(?<![\w\]])\[[^[\]\n]{0,200}\p{L}[^[\]\n]{0,20}\]\[[^[\]\n]{0,100}\]|\[\^[^\s[\]]{1,100}\]/gu;

export type PlacedLink = Link & { from: string };

export function linksOf(documents: Document[]): PlacedLink[] {
  const links = documents.flatMap(({ path, blocks }) =>
    blocks.flatMap((block) => block.links.map((link) => ({ ...link, from: path }))),
  );
  if (links.length > MAX_LINKS) throw new Concluded("failed", `It has over ${MAX_LINKS} links.`);
  return links;
}

/** The path in the workspace and the anchor that a link names. Undefined when it has a scheme or a host. */
export function localTarget(from: string, url: string): { path: string; anchor: string } | undefined {
  if (/^([a-z][a-z\d+.-]*:|\/\/)/i.test(url)) return undefined;
  const [place = "", anchor = ""] = url.split("#");
  const written = unescape(place.split("?")[0] ?? "");
  const path = written === "" ? from : posix.join(written.startsWith("/") ? "." : posix.dirname(from), written);
  return { path, anchor: unescape(anchor) };
}

export async function localLinkFaults(documents: Document[], folder: string, signal: AbortSignal): Promise<string[]> {
  const faults = documents.flatMap(undefinedReferences);
  const anchors = new Map(documents.map((document) => [document.path, anchorsOf(document)]));
  const anchored: { at: string; path: string; anchor: string }[] = [];
  const linked = new Map<string, TextFile>();
  let room = MAX_LINKED_BYTES;
  for (const { from, url, line } of linksOf(documents)) {
    const at = `${from}:${line} links to ${quoted(url)}`;
    const target = localTarget(from, url);
    if (/^file:/i.test(url) || url === "") faults.push(`${at}, which no reader can open.`);
    if (!target) continue;
    const { path, anchor } = target;
    const stats = await statInside(folder, path);
    if (!stats) faults.push(`${at}, and the workspace has no ${quoted(path)}.`);
    if (!stats?.isFile() || anchor === "" || !(anchors.has(path) || /\.(md|markdown)$/i.test(path))) continue;
    anchored.push({ at, path, anchor });
    if (anchors.has(path) || linked.has(path)) continue;
    if ((room -= stats.size) < 0)
      throw new Concluded(
        "no_evidence",
        `The files that its anchors point into are over ${describeSize(MAX_LINKED_BYTES)}. Check fewer documents at once.`,
      );
    linked.set(path, { path, text: await readFile(join(folder, path), "utf8").catch(() => "") });
  }
  for (const document of linked.size > 0 ? await readDocuments([...linked.values()], signal) : []) {
    anchors.set(document.path, anchorsOf(document));
  }
  for (const { at, path, anchor } of anchored) {
    const known = anchors.get(path);
    if (!known?.has(anchor) && !known?.has(anchor.toLowerCase()))
      faults.push(`${at}, and ${path} has no such heading.`);
  }
  return faults;
}

function undefinedReferences({ path, blocks }: Document): string[] {
  return blocks.flatMap(({ line, prose, kind }) =>
    (kind === "html" ? [] : (prose.match(UNDEFINED_REFERENCE) ?? [])).map(
      (reference) => `${path}:${line} refers to ${quoted(reference)}, which is not defined.`,
    ),
  );
}

/** As GitHub makes them: lower case, no punctuation, a dash for a space, and a number after a repeat. */
function anchorsOf({ blocks, ids }: Document): Set<string> {
  const uses = new Map<string, number>();
  const slugs = blocks
    .filter(({ kind }) => kind === "heading")
    .map(({ text }) => {
      const slug = text
        .trim()
        .toLowerCase()
        .replace(/[^\p{L}\p{M}\p{N} _-]/gu, "")
        .replaceAll(" ", "-");
      const earlier = uses.get(slug) ?? 0;
      uses.set(slug, earlier + 1);
      return earlier === 0 ? slug : `${slug}-${earlier}`;
    });
  return new Set(["top", ...ids, ...slugs]);
}
