import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { totalCents } from "./total.js";

/** The shop is healthy while it can total every open order. */
function health() {
  try {
    const orders = JSON.parse(readFileSync("data/orders.json", "utf8"));
    return { ok: true, totals: orders.map(({ lines }) => totalCents(lines)) };
  } catch (error) {
    return { ok: false, problem: error.message };
  }
}

createServer((request, response) => {
  if (request.url !== "/health") return response.writeHead(404).end();
  const answer = health();
  response.writeHead(answer.ok ? 200 : 503, { "content-type": "application/json" }).end(JSON.stringify(answer));
}).listen(4000, "127.0.0.1");
