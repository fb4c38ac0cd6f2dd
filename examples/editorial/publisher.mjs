// A publishing service in small. It answers 202 at once, and has the draft ready a moment later. It keeps nothing on disk.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const PROCESSING_MS = 300;
const posts = new Map();
const slugsByKey = new Map();

const escaped = (text) => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);

async function create(request) {
  const key = request.headers["idempotency-key"];
  if (posts.has(slugsByKey.get(key))) return [202, summaryOf(posts.get(slugsByKey.get(key)))];
  const { markdown } = await json(request).catch(() => ({}));
  const title = typeof markdown === "string" && /^# (.+)/m.exec(markdown)?.[1];
  if (!title) return [400, { error: 'Send JSON whose "markdown" has a first-level heading.' }];
  const slug = (title.toLowerCase().match(/[a-z\d]+/g) ?? ["post"]).join("-");
  const post = { slug, title, markdown, state: "processing" };
  posts.set(slug, post);
  if (key) slugsByKey.set(key, slug);
  setTimeout(() => (post.state = "draft"), PROCESSING_MS);
  return [202, summaryOf(post)];
}

function summaryOf({ slug, title, state }) {
  return { slug, title, state };
}

function answer(request) {
  const [, route, slug] = /^(\/api\/posts|\/preview)(?:\/([\w-]+))?$/.exec(request.url) ?? [];
  const post = posts.get(slug);
  const asked = `${request.method} ${route}`;
  if (asked === "POST /api/posts" && !slug) return create(request);
  if (asked === "GET /api/posts" && !slug) return [200, { posts: [...posts.values()].map(summaryOf) }];
  if (asked === "GET /api/posts" && post) return [200, post];
  if (asked === "DELETE /api/posts" && post) return [200, { deleted: posts.delete(slug) }];
  if (asked === "GET /preview" && post?.state === "draft") {
    return [200, `<!doctype html><title>Draft: ${escaped(post.title)}</title><pre>${escaped(post.markdown)}</pre>`];
  }
  return [404, { error: "There is no such page." }];
}

const server = createServer(async (request, response) => {
  const [status, body] = await answer(request);
  const isPage = typeof body === "string";
  console.log(`${request.method} ${request.url} ${status}`);
  response.writeHead(status, { "content-type": `${isPage ? "text/html" : "application/json"}; charset=utf-8` });
  response.end(isPage ? body : JSON.stringify(body));
});
server.listen(process.env.PORT ?? 4600, "127.0.0.1", () => console.log(`127.0.0.1:${server.address().port}`));
