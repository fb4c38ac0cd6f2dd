import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

const example = () => readFileSync("settings.example", "utf8");
test("lists every variable", () => ["PORT=8080", "LOG_LEVEL=info", "MAIL_PASSWORD=", "STORE_URL="].forEach((line) => assert.match(example(), new RegExp(`^${line}`, "m"))));
test("publishes no password", () => assert.doesNotMatch(example(), /plum-42|fig-17|pear-93/));
