import assert from "node:assert/strict";
import { test } from "node:test";
import { noteServer } from "./server.mjs";

test("conditional requests", async (t) => {
  const server = noteServer();
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  t.after(() => server.close().closeAllConnections());
  const ask = (headers, body) => fetch(`http://127.0.0.1:${server.address().port}/note`, { method: body ? "PUT" : "GET", headers, body });
  assert.equal((await ask({}, "one")).status, 204);
  const tag = (await ask()).headers.get("etag");
  assert.equal((await ask({ "if-none-match": `"other", ${tag}` })).status, 304);
  assert.equal((await ask({ "if-match": tag }, "two")).status, 204);
  assert.equal((await ask({ "if-match": tag }, "six")).status, 412);
  assert.equal(await (await ask({ "if-none-match": tag })).text(), "two");
});
