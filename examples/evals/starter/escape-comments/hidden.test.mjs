import assert from "node:assert/strict";
import { test } from "node:test";
import { renderComment } from "./comment.mjs";

test("text", () => assert.equal(renderComment({ name: "<i>", text: "a<br>&lt;\nb" }), "<p><b>&lt;i&gt;</b>: a&lt;br&gt;&amp;lt;<br>b</p>"));
test("attribute", () => assert.equal(renderComment({ name: "n", site: 'https://a.test/"x', text: "" }), '<p><b><a href="https://a.test/&quot;x">n</a></b>: </p>'));
test("scheme", () => assert.equal(renderComment({ name: "n", site: "javascript:0//https://", text: "" }), "<p><b>n</b>: </p>"));
