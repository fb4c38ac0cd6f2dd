import { once } from "node:events";
import { createServer } from "node:net";
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { throwNamingOutage } from "./outage";

test("says that it was the database that hung up, and leaves other failures as they are", async () => {
  const server = createServer((socket) => socket.resume().end());
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const connecting = new pg.Client({ host: "127.0.0.1", port: server.address().port, user: "belay" }).connect();
  await expect(connecting.catch(throwNamingOutage)).rejects.toThrow(/^Lost the database \(Connection terminated/);
  expect(() => throwNamingOutage(new Error("Another fault."))).toThrow(/^Another fault\.$/);
});
