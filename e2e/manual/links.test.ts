import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/site";
import { pages } from "./examples";

const textOf = (node) => node.value ?? node.children.map(textOf).join("");
/** As GitHub makes them. */
const anchorOf = (heading) =>
  textOf(heading)
    .toLowerCase()
    .replace(/[^\p{L}\d _-]/gu, "")
    .replaceAll(" ", "-");
const anchors = new Map(
  pages.map(({ page, nodes }) => [page, nodes.filter(({ type }) => type === "heading").map(anchorOf)]),
);

const links = pages.flatMap(({ page, nodes }) =>
  nodes
    .filter(({ url }) => url && !/^\w+:/.test(url))
    .map(({ url }) => {
      const [path, anchor] = url.split("#");
      return { from: page, url, target: path ? join(dirname(page), path) : page, anchor };
    }),
);

test("every link of the manual leads to a file, and to a heading that it has", () => {
  const leads = ({ target, anchor }) =>
    anchor ? anchors.get(target)?.includes(anchor) : existsSync(join(ROOT, target));
  expect(links.filter((link) => !leads(link)).map(({ from, url }) => `${from}: ${url}`)).toEqual([]);
});

test("every page is listed in the README", () => {
  const listed = links.filter(({ from }) => from === "README.md").map(({ target }) => target);
  const unlisted = pages.map(({ page }) => page).filter((page) => page.startsWith("docs/") && !listed.includes(page));
  expect(unlisted).toEqual([]);
});

test("every page of the dashboard is listed in its manual", () => {
  const { text } = pages.find(({ page }) => page === "docs/dashboard.md");
  const listed = text.match(/(?<=`)\/[\w/-]+(?=`)/g).map((path) => path.replaceAll(/\/[A-Z]+/g, "/*"));
  const routes = readdirSync(join(ROOT, "app"), { recursive: true })
    .filter((file) => file.endsWith("/page.tsx"))
    .map((file) => `/${file}`.replaceAll(/\/\([^/]+\)|\/page\.tsx$/g, "").replaceAll(/\[\w+]/g, "*"));
  expect(routes.filter((route) => route !== "" && !listed.includes(route))).toEqual([]);
});
