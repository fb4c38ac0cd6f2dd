import { createServer } from "node:http";
import { text } from "node:stream/consumers";

export function noteServer() {
  let note = "";
  return createServer(async (request, response) => {
    if (request.url !== "/note") return response.writeHead(404).end();
    if (request.method !== "PUT") return response.end(note);
    note = await text(request);
    response.writeHead(204).end();
  });
}
