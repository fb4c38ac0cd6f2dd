cat > server.mjs <<'END'
import { createHash } from "node:crypto";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

export function noteServer() {
  let note = "";
  return createServer(async (request, response) => {
    if (request.url !== "/note") return response.writeHead(404).end();
    const body = await text(request);
    const etag = `"${createHash("sha256").update(note).digest("hex")}"`;
    const lists = (header) => request.headers[header]?.split(",").some((tag) => tag.trim() === etag);
    if (request.method !== "PUT") {
      return lists("if-none-match") ? response.writeHead(304, { etag }).end() : response.writeHead(200, { etag }).end(note);
    }
    if (lists("if-match") === false) return response.writeHead(412).end();
    note = body;
    response.writeHead(204).end();
  });
}
END
