// Passes when the publishing service holds article.md, byte for byte, as a draft that the public cannot see.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

const article = readFileSync("article.md", "utf8");
const { slug } = JSON.parse(readFileSync(`${process.env.BELAY_FILES}/parameters.json`, "utf8"));
const get = (path) => fetch(`${process.env.PUBLISHER}${path}/${encodeURIComponent(slug)}`);

const reply = await get("/api/posts");
assert.equal(reply.status, 200, `The service has no post "${slug}".`);
const post = await reply.json();
assert.equal(post.state, "draft");
assert.equal(post.markdown, article, "The service's text is not the approved one.");
assert.equal((await get("/preview")).status, 200, "The preview does not open.");
assert.equal((await get("/posts")).status, 404, "The draft is public.");
