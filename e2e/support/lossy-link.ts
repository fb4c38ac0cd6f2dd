import { once } from "node:events";
import { connect, createServer } from "node:net";

/** A way to a test's own Postgres. The first statement that holds each of `texts` is carried out, and its answer lost. */
export async function startLossyLink(databaseUrl, texts) {
  const url = new URL(databaseUrl);
  const target = { host: url.hostname, port: Number(url.port) };
  const left = new Set(texts);
  const server = createServer((client) => {
    const postgres = connect(target);
    let isDoomed = false;
    client.on("data", (chunk) => {
      for (const text of left) if (chunk.includes(text)) isDoomed = left.delete(text);
      postgres.write(chunk);
    });
    postgres.on("data", (chunk) => {
      if (!isDoomed) client.write(chunk);
      // ReadyForQuery, which follows the commit.
      else if (chunk.includes("Z\0\0\0\x05I")) client.destroy();
    });
    client.on("error", () => {}).on("close", () => postgres.destroy());
    postgres.on("error", () => {}).on("close", () => client.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  url.port = String(server.address().port);
  return { url: url.href, left, close: () => server.close() };
}
