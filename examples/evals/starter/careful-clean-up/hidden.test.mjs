import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";

test("keeps exactly what is used", () => assert.deepEqual(readdirSync("assets").sort(), ["icon-moon.svg", "icon-sun.svg", "old-paper.svg", "site.css"]));
