import { spawnSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packageRoot } from "@/server/machine/package-root";
import { folderWith } from "@/server/machine/testing/folders";
import { lockfileProblems } from "./lockfile-problems.mjs";

function run(tool: string, args: string[], cwd: string) {
  return spawnSync(join(packageRoot(), "node_modules/.bin", tool), args, {
    cwd,
    encoding: "utf8",
    env: { PATH: process.env.PATH, NO_COLOR: "1" },
  });
}

test("the import rules catch each kind of wrong import, and only those", () => {
  const project = folderWith({
    "server/base/text.ts": "export const text: string = '';",
    "server/base/up.ts": 'import "@/server/run/fold";',
    "server/run/fold.ts": 'import { text } from "@/server/base/text"; export type Run = typeof text;',
    "server/run/reads.ts": 'import { readFile } from "node:fs/promises";',
    "server/run/fold.test.ts": 'import "node:fs"; import "@/server/engine/loop";',
    "server/engine/loop.ts": 'import "@/server/run/fold"; export type Loop = 1;',
    "server/journal/append.ts": 'import type { Loop } from "../engine/loop";',
    "server/machine/a.ts": 'import "./b";',
    "server/machine/b.ts": 'import "./a";',
    "server/stray/thing.ts": "export {};",
    "cli/main.ts": 'import "@/server/stray/thing"; import "./absent"; await import("@/server/engine/loop");',
    "app/page.tsx": `import "@/server/run/fold"; import "@/server/engine/loop"; export default () => <p>it's</p>;`,
  });
  const config = join(packageRoot(), ".dependency-cruiser.cjs");
  const { status, stdout } = run("depcruise", ["--config", config, "app", "cli", "server"], project);

  expect(stdout.match(/(?<=error )[a-z-]+: \S+/g)?.toSorted()).toEqual([
    "base-imports-point-down: server/base/up.ts",
    "every-folder-has-a-layer: cli/main.ts",
    "imports-resolve: cli/main.ts",
    "no-cycles: server/machine/a.ts",
    "pages-import-only-pure-code: app/page.tsx",
    "pure-code-does-no-io: server/run/reads.ts",
    "resources-imports-point-down: server/journal/append.ts",
  ]);
  expect(status).not.toBe(0);
});

test("pages may take types from the API, but no code", () => {
  const project = folderWith({
    "components/types.ts": 'import type { Router } from "@/server/api/router";\nexport type Api = Router;',
    "components/code.ts": 'import { router } from "@/server/api/router";\nexport const api = router;',
  });
  copyFileSync(join(packageRoot(), ".oxlintrc.json"), join(project, ".oxlintrc.json"));
  expect(run("oxlint", ["components/types.ts"], project).status).toBe(0);
  expect(run("oxlint", ["components/code.ts"], project)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("no-restricted-imports"),
  });
});

test("the lockfile may hold no direct dependency that needs a newer Node, and no download address", () => {
  const problems = lockfileProblems({
    packages: {
      "": { dependencies: { fine: "1" }, devDependencies: { modern: "1" } },
      "node_modules/fine": { engines: { node: "^20.19 || >=22" } },
      "node_modules/modern": { engines: { node: ">=22" } },
      "node_modules/pinned": { resolved: "https://mirror.example/pinned.tgz" },
    },
  });
  expect(problems).toEqual([expect.stringContaining("modern needs Node >=22"), expect.stringContaining("pinned")]);
});
