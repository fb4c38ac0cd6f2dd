import { expect, it } from "vitest";
import { commandAfterRunner } from "./after-runner";

const FILES = {
  "package.json": JSON.stringify({
    scripts: {
      build: "tsc",
      test: "jest",
      all: "jest && eslint .",
      unit: "jest",
      postunit: "knip",
      loop: "npm run loop",
    },
  }),
  "ci.sh": "#!/bin/sh\nset -e\npytest\nmypy .\n",
};

it.each([
  ["npm test", undefined],
  ["mkdir -p test-results; npm run build && npm test | tee log", undefined],
  ["./check", undefined],
  ["npm run loop", undefined],
  ["node --test\ngrep -q Usage README.md", "grep -q Usage README.md"],
  ["npm test && npm run build", "tsc"],
  ["npm run all", "eslint ."],
  ["npm run unit", "knip"],
  ["sh ci.sh", "mypy ."],
  ["./one; ./two", "./two"],
])("after the runner of %j comes %j", async (script, expected) => {
  expect(await commandAfterRunner(script, async (path) => FILES[path])).toBe(expected);
});
