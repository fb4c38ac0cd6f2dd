import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { linesWithConflictMarker } from "./conflict-markers.mjs";
import { runTool } from "./run-tool.mjs";
import { exitOnSetUpFailure, ROOT, setUp } from "./set-up/set-up.mjs";

await setUp().catch(exitOnSetUpFailure);

// Its own dependency may have been installed only a moment ago.
const { lockfileProblems } = await import("./lockfile-problems.mjs");
const problems = lockfileProblems(JSON.parse(readFileSync(join(ROOT, "package-lock.json"), "utf8")));
for (const problem of problems) console.error(`package-lock.json: ${problem}`);

// In code a conflict marker is a syntax error, but Markdown has none.
const pages = readdirSync(join(ROOT, "docs")).filter((name) => name.endsWith(".md"));
const markers = ["README.md", ...pages.map((name) => `docs/${name}`)].flatMap((page) =>
  linesWithConflictMarker(readFileSync(join(ROOT, page), "utf8")).map((line) => `${page}:${line}`),
);
for (const place of markers) console.error(`${place} holds the marker of a merge conflict.`);

const results = [
  problems.length === 0,
  markers.length === 0,
  await runTool("oxlint", ["--deny-warnings"]),
  await runTool("prettier", ["--check", "."]),
  await runTool("depcruise", ["app", "components", "cli", "server", "workers", "scripts"]),
];
process.exitCode = results.every(Boolean) ? 0 : 1;
