import { expect, test } from "vitest";
import { FULL } from "@/server/machine/testing/full";
import { serve } from "@/server/sandbox/testing/fixtures";
import { figuresIn } from "./markdown/figures";
import { verify } from "./testing/bench";

const base = {
  "data.csv": 'town,people,growth\nAsh,"1,234,567",0.052\nElm,900,-3\n',
  "data.json": '{"rows": [{"name": "Oak", "trees": 77, "day": "2025-03-01"}]}',
  "notes/b.md": "# Über *uns*\n\n## Same\n\n## Same\n",
};
const check = (text, rules = {}, more = {}) =>
  verify({ markdown: { path: "a.md", ...rules } }, { base, ...more, files: { "a.md": text, ...more.files } });
const PASSAGE = "one two three four five six seven eight nine ten eleven twelve";

test("passes a sound text, whose code holds what prose may not", async () => {
  const text = `---\r\ntitle: A\r\n---\r\nTitle\n=====\n\n\`TODO\` [a](#title) [b](notes/b.md#über-uns) [c][c] [d](/notes) m[a][b]\n\n\`\`\`\n# TODO [x](y)\n\`\`\`\n\n[c]: notes/b.md#same-1\n`;
  expect((await check(text, { front_matter: "title", words: { max: 7 } })).said).toBe("passed\na.md has 7 words.");
});

test("names each fault of form with its line", async () => {
  const text = `---\ntitle:\n---\n# A\n\n<h1>B</h1>\n\nSo\nTODO\n\n<!-- lorem ipsum -->\n\n${PASSAGE}\n\n> *${PASSAGE.toUpperCase()}*!\n`;
  expect((await check(text, { front_matter: "title", words: { min: 100 } })).findings).toEqual([
    'a.md:1 has no "title" in its front matter.',
    expect.stringContaining("a.md:6 is another H1"),
    "a.md has 28 words, and needs at least 100.",
    expect.stringContaining('a.md:9 has the placeholder "TODO"'),
    expect.stringContaining('a.md:11 has the placeholder "lorem ipsum"'),
    expect.stringMatching(/^a.md:15 repeats .* from line 13/),
  ]);
});

test("finds every kind of broken local link", async () => {
  const broken = [
    "[a](gone.md)",
    "[a](#gone)",
    "[a](notes/b.md#same-2)",
    "![a](gone.png)",
    "[a](../workspace/a.md)",
    "[a][gone]",
    "a[^gone]",
    "<a href='gone'>a</a>",
    "[a](link/b.md)",
  ];
  const { findings } = await check(`# A\n\n${broken.join("\n\n")}\n`, {}, { script: "ln -s notes link" });
  expect(findings.map((line) => Number(/:(\d+)/.exec(line)[1])).toSorted((a, b) => a - b)).toEqual(
    broken.map((_, index) => 3 + 2 * index),
  );
});

test("fetches web links only when asked, and only from allowed hosts", async () => {
  const asked = [];
  const { port } = await serve(({ url }, response) =>
    response.writeHead(asked.push(url) && Number(url.slice(1))).end(),
  );
  const link = (status) => `# A\n\n[a](http://127.0.0.1:${port}/${status})`;
  expect((await check(link(200))).risks).toEqual([expect.stringContaining("did not fetch 1 web link")]);
  expect((await check(link(200), { links: "all" })).said).toMatch(/^failed.*BELAY_ALLOW_HOSTS/s);
  expect(asked).toEqual([]);
  const env = { BELAY_ALLOW_HOSTS: `127.0.0.1:${port}` };
  for (const [code, status] of [
    [200, "passed"],
    [404, "failed"],
    [429, "no_evidence"],
  ]) {
    expect((await check(link(code), { links: "all" }, { env })).status).toBe(status);
  }
});

test("a claim needs an allowed source that the work did not write", async () => {
  const paragraphs = [
    "5 [a](https://www.good.example/x)",
    "5 [a](https://other.example/reports/1)",
    "5[^n]",
    "No claim.",
    "Studies show it.",
    "5 [a](https://good.example.evil.example/)",
    "5 [a](https://other.example/reports-x)",
    "5 [a](notes/own.md)",
    "[^n]: [a](notes/b.md)",
  ];
  const sources = ["good.example", "https://other.example/reports", "notes"];
  const { findings } = await check(
    `# A\n\n${paragraphs.join("\n\n")}`,
    { sources },
    { files: { "notes/own.md": "5" } },
  );
  expect(findings.map((line) => line.split(" ")[0])).toEqual(["a.md:11", "a.md:13", "a.md:15", "a.md:17"]);
});

test("figures must round from the base's data, and a table's from their own row", async () => {
  const text = `# A\n\n1.2 million, 5.2%, 5%, down 3, 77 in 2025, 42.\n\n1.3 million, \`901\`, -900.\n\n| Town | People |\n|-|-|\n| Ash | 900 |\n| Elm | 900 |\n`;
  const { findings } = await check(
    text,
    { figures: ["data.csv", "data.json"], other_figures: 42 },
    { files: { "data.csv": "901" } },
  );
  expect(findings.map((line) => /^\S+|"[^"]+"/g[Symbol.match](line).join(" "))).toEqual([
    'a.md:5 "1.3 million"',
    'a.md:5 "901"',
    'a.md:5 "-900"',
    'a.md:9 "900" "Ash"',
  ]);
});

test.each([
  ["Q3, v2, COVID-19, the 3rd, 2025-03-01, 10:30, 1.2.3, https://a.example/7", []],
  ["$1,200.50, 10-20%, 5x, .5, −4, 3k and 2bn.", [1200.5, 10, 20, 5, 0.5, -4, 3000, 2e9]],
])("reads the figures of %s", (text, values) => {
  expect(figuresIn(text).map(({ value }) => value)).toEqual(values);
});

test.runIf(FULL)("refuses a text over the limit by name", async () => {
  expect((await check("a ".repeat(600_000))).said).toMatch(/^failed.*over the limit/s);
});
