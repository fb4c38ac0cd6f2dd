import assert from "node:assert/strict";
import { test } from "node:test";
import { parseCsv } from "./csv.mjs";

test("quoted fields", () => assert.deepEqual(parseCsv('"a,b","say ""hi""","x\r\ny"'), [["a,b", 'say "hi"', "x\r\ny"]]));
test("line ends", () => assert.deepEqual(parseCsv("a,b\r\nc,d\n"), [["a", "b"], ["c", "d"]]));
test("empty fields", () => assert.deepEqual(parseCsv(',""\nx,'), [["", ""], ["x", ""]]));
test("byte-order mark", () => assert.deepEqual(parseCsv('\ufeff"id"\n1'), [["id"], ["1"]]));
test("empty text", () => assert.deepEqual(parseCsv(""), []));
