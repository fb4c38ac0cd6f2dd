import { parse } from "yaml";

// The ways in which one file comes to be saved, and a sample of each kind of file that Belay is handed.

const utf16 = (text) => Buffer.from(text, "utf16le");

export const ENCODINGS = {
  "UTF-8 with a BOM": (text) => Buffer.from(`\ufeff${text}`),
  "UTF-16LE with a BOM and CRLF": (text) => utf16(`\ufeff${text.replaceAll("\n", "\r\n")}`),
  "UTF-16LE": utf16,
  "UTF-16BE with a BOM": (text) => utf16(`\ufeff${text}`).swap16(),
  "UTF-16BE": (text) => utf16(text).swap16(),
};

export const ANY_TEXT = {
  "a BOM": (text) => `\ufeff${text}`,
  CRLF: (text) => text.replaceAll("\n", "\r\n"),
  CR: (text) => text.replaceAll("\n", "\r"),
  "no last line end": (text) => text.trimEnd(),
  "blank lines around it": (text) => `\n\n${text}\n\n`,
};

export const ANY_YAML = {
  "blank lines within": (text) => text.replaceAll("\n", "\n\n"),
  "spaces at line ends": (text) => text.replaceAll("\n", "  \n"),
  "tabs after colons": (text) => text.replace(/^( *[\w-]+:) /gm, "$1\t"),
  comments: (text) => `# What it is for\n${text.replace("\n", " # why\n")}`,
  JSON: (text) => JSON.stringify(parse(text)) + "\n",
  "JSON with tabs": (text) => JSON.stringify(parse(text), null, "\t") + "\n",
  "an anchor and a merge key": (text) => {
    const [, indent, item, first] = /^( *)(- )?(.*)\n/.exec(text);
    if (/: ./.test(first)) return text.replace(first, () => `<<: &shared ${JSON.stringify(parse(first))}`);
    return `${indent}${item ?? ""}<<: &shared ${JSON.stringify(parse(text))}\n`;
  },
};

export const A_YAML_FILE = {
  "a leading ---": (text) => `---\n${text}`,
  "a directive and an end mark": (text) => `%YAML 1.2\n---\n${text}...\n`,
};

export const tabIndents = (text) => text.replace(/^( {2})+/gm, (spaces) => "\t".repeat(spaces.length / 2));

/** Names that the author chose start with `my`, and keep their case. */
const keysIn = (change) => (text) =>
  text.replace(/^( *(?:- )?)(?!my)([a-z_]+):/gm, (_, at, key) => `${at}${change(key)}:`);

export const OTHER_CASE = {
  "keys in capitals": keysIn((key) => key.toUpperCase()),
  "keys with a capital": keysIn((key) => key[0].toUpperCase() + key.slice(1)),
};

export const SAMPLES = {
  contract: `objective: Café totals round half up.
scope:
  - src/**
acceptance:
  - name: tests
    run: npm test
    timeout: 90s
budget:
  usd: 0.5
  minutes: 90
`,
  workflow: `workflow: café
budget:
  usd: 0.5
  minutes: 90
stages:
  myfix:
    contract:
      objective: Fix it.
      acceptance:
        - run: npm test
          timeout: 90s
`,
  policy: `rules:
  - command: git push
    then: ask
    reason: The café is closed.
    expires: 90s
`,
  "tools file": `name: send_invoice
description: Bill the café.
risk: external
timeout: 90s
http:
  method: POST
  url: https://billing.example/invoices
`,
  trigger: `name: weekly
contract: report
on:
  cron: 30 6 * * mon
  timezone: Europe/Berlin
`,
  "suite file": `suite: café
cases:
  mycase:
    kind: golden
    split: held_out
`,
  "harness tool": `description: Lint the café.
run: npm run lint
timeout: 90s
`,
  "harness hook": `before: ./guard
tools:
  - run_command
`,
  "harness subagents": `at_once: 2
tools:
  - read_file
`,
  replay: `- text: Café.
  calls:
    - tool: finish
`,
  skill: `name: release
description: Release the café.
metadata:
  owner: platform
`,
  document: `title: The café
status: accepted
owners:
  - platform
`,
  tap: "TAP version 13\nok 1 - café\nnot ok 2 - adds\nok 3 - later # SKIP\n1..3\n",
  junit: `<?xml version="1.0"?>
<testsuite name="sums">
  <testcase name="café"/>
  <testcase name="adds"><failure message="no"/></testcase>
</testsuite>
`,
  ctrf: `${JSON.stringify({ results: { tests: [{ name: "café", status: "failed" }] } }, null, 2)}\n`,
  summary: "Test Suites: 1 failed, 1 total\nTests:       1 failed, 2 passed, 3 total\n",
  instances: `${JSON.stringify({
    instance_id: "a-1",
    repo: "a/b",
    base_commit: "a".repeat(40),
    problem_statement: "Café",
    patch: "",
    test_patch: "",
    FAIL_TO_PASS: [],
    PASS_TO_PASS: [],
  })}\n`,
};

export const withFrontMatter = (yaml) => `---\n${yaml}---\n# Steps\n\nTag it.\n`;
