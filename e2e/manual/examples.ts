import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fromMarkdown } from "mdast-util-from-markdown";
import { ROOT } from "../support/site";

const DOCS = readdirSync(join(ROOT, "docs"), { recursive: true }).map((name) => `docs/${name}`);
const PAGES = ["README.md", "examples/README.md", ...DOCS];

export const pages = PAGES.filter((page) => page.endsWith(".md")).map((page) => {
  const text = readFileSync(join(ROOT, page), "utf8");
  return { page, text, nodes: nodesOf(fromMarkdown(text)) };
});

/** Every code block of the manual. One that is only indented has no language. */
export const examples = pages.flatMap(({ page, nodes }) =>
  nodes
    .filter(({ type }) => type === "code")
    .map(({ lang, value, position }) => ({ page, lang, text: `${value}\n`, place: `${page}:${position.start.line}` })),
);

export const examplesOf = (page, lang) => examples.filter((each) => each.page === page && each.lang === lang);

/** The commands of a shell example, one a line, without their comments. */
export function commandsIn({ text }) {
  const lines = text.replace(/\\\n\s*/g, "").replace(/\|\n\s*/g, "| ");
  // Bash does not report a failure to the left of &&.
  return lines
    .split("\n")
    .flatMap((line) => line.replace(/(^|\s+)# .*/, "").split(" && "))
    .filter(Boolean);
}

function nodesOf(node) {
  return [node, ...(node.children ?? []).flatMap(nodesOf)];
}
