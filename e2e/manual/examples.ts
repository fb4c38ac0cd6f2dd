import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fromMarkdown } from "mdast-util-from-markdown";
import { ROOT } from "../support/site";

const PAGES = ["README.md", "examples/README.md", ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`)];

export const pages = PAGES.filter((page) => page.endsWith(".md")).map((page) => {
  const text = readFileSync(join(ROOT, page), "utf8");
  return { page, text, nodes: nodesOf(fromMarkdown(text)) };
});

/** Every fenced block of the manual. */
export const examples = pages.flatMap(({ page, nodes }) =>
  nodes
    .filter(({ type }) => type === "code")
    .map(({ lang, value, position }) => ({ page, lang, text: `${value}\n`, place: `${page}:${position.start.line}` })),
);

export const examplesOf = (page, lang) => examples.filter((each) => each.page === page && each.lang === lang);

/** The commands of a shell example, one a line, without their comments. */
export function commandsIn({ text }) {
  const lines = text.replace(/\\\n\s*/g, "").replace(/\|\n\s*/g, "| ");
  return lines
    .split("\n")
    .map((line) => line.replace(/(^|\s+)# .*/, ""))
    .filter(Boolean);
}

function nodesOf(node) {
  return [node, ...(node.children ?? []).flatMap(nodesOf)];
}
