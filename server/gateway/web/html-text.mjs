import { parentPort, workerData } from "node:worker_threads";
import { convert } from "html-to-text";

const MAX_DEPTH = 200;
const SKIPPED = ["svg", "template", "iframe", "select", "img", "[hidden]"];
const HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"];

/** @type {{ html: string, url: string }} */
const { html, url } = workerData;
const base = URL.parse(/<base\s[^<>]*?href=["']?([^\s"'<>]+)/i.exec(html)?.[1] ?? "", url)?.href ?? url;

/** @type {(href: string) => string} */
const absolute = (href) => {
  const link = URL.parse(href, base);
  return link && /^https?:$/.test(link.protocol) ? link.href : "";
};

const text = convert(html, {
  wordwrap: false,
  // The whole document, so that the title is read too.
  baseElements: { selectors: [] },
  limits: { maxDepth: MAX_DEPTH, ellipsis: "[nested too deeply]" },
  formatters: {
    link(element, walk, builder) {
      walk(element.children, builder);
      const href = element.attribs?.href ?? "#";
      const address = href.startsWith("#") ? "" : absolute(href);
      if (address) builder.addInline(` [${address}]`);
    },
    markedHeading(element, walk, builder) {
      builder.openBlock({ leadingLineBreaks: 2 });
      builder.addInline(`${"#".repeat(Number(element.name?.[1]))} `);
      walk(element.children, builder);
      builder.closeBlock({ trailingLineBreaks: 2 });
    },
    // Cells are not padded into columns, which costs tokens and, with a large colspan, memory.
    cell(element, walk, builder) {
      walk(element.children, builder);
      builder.addInline(" | ");
    },
    described: (element, _walk, builder) => builder.addInline(element.attribs.alt && `[image: ${element.attribs.alt}]`),
  },
  selectors: [
    { selector: "a", format: "link" },
    { selector: "img[alt]", format: "described" },
    ...["title", "tr", "dt", "dd"].map((selector) => ({ selector, format: "block" })),
    ...["td", "th"].map((selector) => ({ selector, format: "cell" })),
    ...HEADINGS.map((selector) => ({ selector, format: "markedHeading" })),
    ...SKIPPED.map((selector) => ({ selector, format: "skip" })),
  ],
});
parentPort?.postMessage(text.trim());
