// The floor of a warm start: Postgres and then Next.js on the built dashboard, with nothing of Belay's own work.
import { once } from "node:events";
import { createServer } from "node:http";
import next from "next";
import { startPostgres } from "../server/database/embedded/cluster.mjs";

const [root, programs, folder] = process.argv.slice(2);
const postgres = await startPostgres(programs, folder);
const dashboard = next({ dir: root, dev: false, quiet: true });
await dashboard.prepare();
const server = createServer(dashboard.getRequestHandler());
await once(server.listen(0, "127.0.0.1"), "listening");
console.log(`It is running at http://127.0.0.1:${server.address().port}`);

await once(process, "SIGTERM");
await postgres.stop();
process.exit();
