import { parentPort, workerData } from "node:worker_threads";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";
import { parse } from "yaml";

/** @import { Nodes } from "mdast" */
/** @import { Block, Outline } from "../markdown/outline" */

const FRONT_MATTER = /^---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)/;
const COMMENT = /<!--[^]*?(?:-->|$)/g;
const TAG = /<\/?[a-z][^<>]*>/gi;

/**
 * @param {string} source
 * @returns {Outline}
 */
function outlineOf(source) {
  const text = source.replace(/\r\n?/g, "\n");
  const [head = "", yaml] = FRONT_MATTER.exec(text) ?? [];
  // Blank lines in its place keep the line numbers.
  const root = fromMarkdown(head.replace(/.+/g, "") + text.slice(head.length), {
    extensions: [gfm()],
    mdastExtensions: [gfmFromMarkdown()],
  });
  /** @type {Outline} */
  const outline = { ...readFrontMatter(yaml), blocks: [], ids: [], h1Lines: [] };
  /** @type {Map<string, string>} */
  const definitions = new Map();

  /** @type {(node: Nodes) => void} */
  const define = (node) => {
    if (node.type === "definition" && !definitions.has(node.identifier)) definitions.set(node.identifier, node.url);
    if ("children" in node) node.children.forEach(define);
  };

  /** @type {(node: Nodes, block: Block) => void} */
  const gather = (node, block) => {
    const line = node.position?.start.line ?? block.line;
    const add = (/** @type {string} */ shown, prose = shown) => {
      block.text += shown;
      block.prose += prose;
    };
    const url =
      "url" in node
        ? node.url
        : /^(link|image)Reference$/.test(node.type) && "identifier" in node
          ? definitions.get(node.identifier)
          : undefined;
    if (url !== undefined) block.links.push({ url, line, isImage: node.type.startsWith("image") });
    if (node.type === "footnoteReference") block.cites.push(node.identifier);
    if (node.type === "text") add(node.value);
    if (node.type === "inlineCode") add(node.value, " ");
    if (node.type === "break") add("\n");
    if (node.type === "html") {
      const html = node.value.replace(COMMENT, "");
      for (const [tag] of html.matchAll(TAG)) {
        if (/^<h1\b/i.test(tag)) outline.h1Lines.push(line);
        for (const [, name = "", ...values] of tag.matchAll(
          /\s(href|src|id|name)=(?:"([^"]*)"|'([^']*)'|([^\s>]+))/gi,
        )) {
          const value = values.join("");
          if (/^(id|name)$/i.test(name)) outline.ids.push(value);
          else block.links.push({ url: value.replaceAll("&amp;", "&"), line, isImage: /src/i.test(name) });
        }
      }
      const gap = block.kind === "html" || /^<br/i.test(html) ? " " : "";
      add(html.replace(TAG, gap).replace(/&#?\w+;/g, " "), node.value.replace(TAG, gap));
    }
    if ("children" in node) for (const child of node.children) gather(child, block);
    if (node.type === "tableCell") add("\t");
  };

  /** @type {(node: Nodes, place: Pick<Block, "footnote" | "table">) => void} */
  const visit = (node, place) => {
    const line = node.position?.start.line ?? 1;
    const { type: kind } = node;
    if (kind === "paragraph" || kind === "heading" || kind === "tableRow" || kind === "html") {
      /** @type {Block} */
      const block = { kind, line, text: "", prose: "", links: [], cites: [], ...place };
      if (node.type === "heading" && node.depth === 1) outline.h1Lines.push(line);
      gather(node, block);
      outline.blocks.push(block);
    } else if ("children" in node) {
      const inner =
        node.type === "footnoteDefinition" ? { footnote: node.identifier } : kind === "table" ? { table: line } : {};
      for (const child of node.children) visit(child, { ...place, ...inner });
    }
  };

  define(root);
  visit(root, {});
  return outline;
}

/**
 * @param {string | undefined} yaml
 * @returns {Pick<Outline, "frontMatter" | "frontMatterKeys" | "frontMatterFault">}
 */
function readFrontMatter(yaml) {
  try {
    const entries = Object.entries((yaml && parse(yaml, { logLevel: "error" })) ?? {});
    const filled = entries.filter(([, value]) => value !== null && String(value).trim() !== "");
    return { frontMatter: yaml, frontMatterKeys: filled.map(([key]) => key) };
  } catch (error) {
    const [cause] = /** @type {Error} */ (error).message.split(/:?\n/);
    return { frontMatter: yaml, frontMatterKeys: [], frontMatterFault: cause };
  }
}

parentPort?.postMessage(/** @type {string[]} */ (workerData).map(outlineOf));
