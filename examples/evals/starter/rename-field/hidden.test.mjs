import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { archiveName, label } from "./label.mjs";
import * as pairs from "./pairs.mjs";
import { missing } from "./validate.mjs";

const customer = { name: "North Mill", postcode: "0150", export: "zip" };
test("data", () => assert.deepEqual(JSON.parse(readFileSync("customers.json", "utf8")), [customer]));
test("code", () => assert.deepEqual([label(customer), missing({ name: "x" })], ["North Mill, 0150", ["postcode"]]));
test("other zips stay", () => assert.deepEqual([archiveName(customer), pairs.zip([1], [2])], ["0150.zip", [[1, 2]]]));
